/* Each kind of job, from C. */
#include <string.h>

#include "check.h"

/* Runs a plan on the spans that follow, and destroys it. */
#define RUN(plan, ...)                                           \
  do {                                                           \
    const ringlet_span spans[] = {__VA_ARGS__};                  \
    SUCCEEDS(ringlet_plan_run(plan, spans, COUNT(spans), NULL)); \
    ringlet_plan_destroy(plan);                                  \
  } while (0)

static void note_progress(int64_t done, int64_t total, void* context) {
  *(int*)context = done == total;
}

static void test_transforms(const ringlet_device* device) {
  const float rows[] = {2, 7, 3, -21, -1, 11, 4, 1}; /* Two, interleaved. */
  float bins[12];
  int finished = 0;
  const ringlet_run_options options = {sizeof options, note_progress, &finished};
  const ringlet_span spans[] = {SPAN(rows), SPAN(bins)};
  ringlet_transform_spec spec = {sizeof spec, RINGLET_RFFT, LAYOUT(RINGLET_FLOAT32, 2, 4),
                                 .axes = LIST(-1), .norm = RINGLET_NORM_ORTHO};
  ringlet_argument output = {sizeof output};
  ringlet_plan* plan;
  spec.input.strides = (int64_t[]){1, 2};
  SUCCEEDS(ringlet_plan_transform(device, &spec, NULL, &plan));
  CHECK(ringlet_plan_argument_count(plan) == 2);
  if (SUCCEEDS(ringlet_plan_get_argument(plan, 1, &output))) {
    CHECK(strcmp(output.name, "output") == 0 && output.written && output.bytes == sizeof bins);
    CHECK(output.layout.dtype == RINGLET_COMPLEX64 && output.layout.shape[1] == 3);
  }
  REFUSED("2 arguments", ringlet_plan_run(plan, spans, 1, NULL));
  SUCCEEDS(ringlet_plan_run(plan, spans, 2, &options));
  NEAR(bins, 4, 0, 1.5, 0.5, -3, 0, -1, 0, -2, 11, 19, 0);
  CHECK(finished);
  ringlet_plan_destroy(plan);

  spec = (ringlet_transform_spec){sizeof spec,        RINGLET_DCT, LAYOUT(RINGLET_FLOAT32, 8),
                                  .lengths = LIST(3), .type = 1,   .orthogonalize = RINGLET_NO};
  SUCCEEDS(ringlet_plan_transform(device, &spec, NULL, &plan));
  RUN(plan, SPAN(rows), SPAN(bins));
  NEAR(bins, 19, -1, -9);
}

static void test_convolutions(const ringlet_device* device) {
  const float input[] = {1, 2, 3};
  const float kernel[] = {1, 10};
  const ringlet_layout taps = LAYOUT(RINGLET_FLOAT32, 2);
  float prepared[256];
  float output[4];
  ringlet_convolution_spec spec = {sizeof spec, LAYOUT(RINGLET_FLOAT32, 3), taps, .correlate = 1};
  ringlet_stream_filter* filter;
  ringlet_plan* plan;
  SUCCEEDS(ringlet_plan_kernel(device, &spec, NULL, &plan));
  RUN(plan, SPAN(kernel), SPAN(prepared));
  spec.kernel_form = RINGLET_KERNEL_PREPARED;
  SUCCEEDS(ringlet_plan_convolution(device, &spec, NULL, &plan));
  RUN(plan, SPAN(input), SPAN(prepared), SPAN(output));
  NEAR(output, 10, 21, 32, 3);

  spec = (ringlet_convolution_spec){sizeof spec, spec.input, taps, .mode = RINGLET_MODE_VALID,
                                    .kernel_data = kernel};
  SUCCEEDS(ringlet_plan_convolution(device, &spec, NULL, &plan));
  RUN(plan, SPAN(input), SPAN(output));
  NEAR(output, 12, 23);

  SUCCEEDS(ringlet_stream_filter_create(device, RINGLET_FLOAT32, kernel, &taps, &filter));
  REFUSED("needs 12", ringlet_stream_filter_push(filter, input, &spec.input, output, 8));
  SUCCEEDS(ringlet_stream_filter_push(filter, input, &spec.input, output, sizeof output));
  REFUSED("needs 4", ringlet_stream_filter_flush(filter, output + 3, 0));
  SUCCEEDS(ringlet_stream_filter_flush(filter, output + 3, sizeof(float)));
  NEAR(output, 1, 12, 23, 30);
  ringlet_stream_filter_destroy(filter);
}

static void test_spectrogram(const ringlet_device* device) {
  const float samples[] = {1, 2, 3, 5};
  float power[6];
  const ringlet_stft_spec spec = {sizeof spec,
                                  RINGLET_SPECTROGRAM,
                                  LAYOUT(RINGLET_FLOAT32, 4),
                                  .window = (double[]){1, 1},
                                  .window_length = 2,
                                  .step = 1,
                                  .scaling = RINGLET_SCALING_NONE,
                                  .frames_first = 1};
  ringlet_plan* plan;
  SUCCEEDS(ringlet_plan_stft(device, &spec, NULL, &plan));
  RUN(plan, SPAN(samples), SPAN(power));
  NEAR(power, 9, 1, 25, 1, 64, 4);
}

static void test_registration(const ringlet_device* device) {
  const uint8_t reference[16][16] = {[5][9] = 200};
  const uint8_t moved[16][16] = {[7][6] = 200};
  float found[4];
  const ringlet_layout image = LAYOUT(RINGLET_UINT8, 16, 16);
  const ringlet_registration_spec spec = {sizeof spec, image, image, .whole_pixel = 1,
                                          .max_shift = LIST(4)};
  ringlet_plan* plan;
  SUCCEEDS(ringlet_plan_registration(device, &spec, NULL, &plan));
  RUN(plan, SPAN(reference), SPAN(moved), SPAN(found));
  NEAR(found, 2, -3);
}

static void test_sort_on_buffers(const ringlet_device* device) {
  const int32_t keys[] = {0x13, 0x20, 0x11, 0x30, 0x40};
  const uint32_t offsets[] = {0, 3, 5};
  uint32_t order[5];
  const ringlet_sort_spec spec = {sizeof spec,
                                  RINGLET_SORT_INDICES,
                                  RINGLET_INT32,
                                  LIST(5),
                                  .descending = 1,
                                  .begin_bit = 4,
                                  .index_type = RINGLET_UINT32,
                                  .offset_type = RINGLET_UINT32,
                                  .offset_count = 3};
  ringlet_buffer* buffers[3];
  ringlet_buffer* whole;
  ringlet_buffer* scratch;
  ringlet_bound_plan* bound;
  ringlet_plan* plan;
  SUCCEEDS(ringlet_plan_sort(device, &spec, NULL, &plan));
  SUCCEEDS(ringlet_buffer_allocate(device, ringlet_plan_scratch_bytes(plan), &scratch));
  SUCCEEDS(ringlet_buffer_allocate(device, 3 * 256, &whole));
  for (size_t index = 0; index < 3; ++index) {
    SUCCEEDS(ringlet_buffer_slice(whole, index * 256, sizeof keys, &buffers[index]));
  }
  CHECK(ringlet_buffer_bytes(buffers[1]) == sizeof keys);
  SUCCEEDS(ringlet_buffer_upload(buffers[0], keys, sizeof keys));
  SUCCEEDS(ringlet_buffer_upload(buffers[2], offsets, sizeof offsets));
  SUCCEEDS(ringlet_plan_bind(plan, buffers, 3, scratch, &bound));
  /* The bound plan keeps what it needs. */
  ringlet_plan_destroy(plan);
  ringlet_buffer_destroy(scratch);
  ringlet_buffer_destroy(whole);
  SUCCEEDS(ringlet_bound_plan_run(bound));
  SUCCEEDS(ringlet_device_wait(device));
  SUCCEEDS(ringlet_buffer_download(buffers[1], order, sizeof order));
  CHECK(memcmp(order, (uint32_t[]){1, 0, 2, 4, 3}, sizeof order) == 0);
  ringlet_bound_plan_destroy(bound);
  for (size_t index = 0; index < 3; ++index) ringlet_buffer_destroy(buffers[index]);
}

void test_jobs(const ringlet_device* device) {
  test_transforms(device);
  test_convolutions(device);
  test_spectrogram(device);
  test_registration(device);
  test_sort_on_buffers(device);
}

/* An FFT of one point changes nothing, so its result is the step's. */
static ringlet_status plan_step(const ringlet_device* device, const ringlet_step_node* nodes,
                                size_t count, ringlet_plan** plan) {
  const ringlet_transform_spec spec = {sizeof spec, .input = LAYOUT(RINGLET_FLOAT32, 3, 1),
                                       .axes = LIST(1), .load = {count, nodes}};
  return ringlet_plan_transform(device, &spec, NULL, plan);
}

static void test_each_operation(const ringlet_device* device) {
  static const struct {
    int operation;
    float results[3]; /* Of 0.5, 2 and 4, and then 2 and 0.5. */
  } cases[] = {{RINGLET_STEP_NEGATE, {-0.5F, -2, -4}},
               {RINGLET_STEP_REAL, {0.5F, 2, 4}},
               {RINGLET_STEP_IMAG, {0, 0, 0}},
               {RINGLET_STEP_NORM, {0.25F, 4, 16}},
               {RINGLET_STEP_EXP, {1.64872F, 7.38906F, 54.59815F}},
               {RINGLET_STEP_SQRT, {0.70711F, 1.41421F, 2}},
               {RINGLET_STEP_LOG, {-0.69315F, 0.69315F, 1.38629F}},
               {RINGLET_STEP_LOG10, {-0.30103F, 0.30103F, 0.60206F}},
               {RINGLET_STEP_SIN, {0.47943F, 0.9093F, -0.7568F}},
               {RINGLET_STEP_COS, {0.87758F, -0.41615F, -0.65364F}},
               {RINGLET_STEP_FLOOR, {0, 2, 4}},
               {RINGLET_STEP_NOT, {0, 0, 0}},
               {RINGLET_STEP_ADD, {2.5F, 4, 6}},
               {RINGLET_STEP_SUBTRACT, {-1.5F, 0, 2}},
               {RINGLET_STEP_MULTIPLY, {1, 4, 8}},
               {RINGLET_STEP_DIVIDE, {0.25F, 1, 2}},
               {RINGLET_STEP_MIN, {0.5F, 2, 2}},
               {RINGLET_STEP_MAX, {2, 2, 4}},
               {RINGLET_STEP_EQUAL, {0, 1, 0}},
               {RINGLET_STEP_NOT_EQUAL, {1, 0, 1}},
               {RINGLET_STEP_LESS, {1, 0, 0}},
               {RINGLET_STEP_LESS_EQUAL, {1, 1, 0}},
               {RINGLET_STEP_GREATER, {0, 0, 1}},
               {RINGLET_STEP_GREATER_EQUAL, {0, 1, 1}},
               {RINGLET_STEP_OR, {1, 1, 1}}};
  const float input[] = {0.5F, 2, 4};
  for (size_t index = 0; index < COUNT(cases); ++index) {
    const ringlet_step_node nodes[] = {
        {RINGLET_STEP_VALUE}, {RINGLET_STEP_NUMBER, .real = 2}, {cases[index].operation, {0, 1}}};
    const float* results = cases[index].results;
    float output[6];
    ringlet_plan* plan;
    SUCCEEDS(plan_step(device, nodes, COUNT(nodes), &plan));
    RUN(plan, SPAN(input), SPAN(output));
    NEAR(output, results[0], 0, results[1], 0, results[2], 0);
  }
}

void test_steps(const ringlet_device* device) {
  const float input[] = {-1, -2, 0};
  const float weights[] = {10, 20, 30};
  float output[6];
  /* where(index && x, weights * conj(i), given * abs(x)) */
  ringlet_step_node nodes[] = {
      {RINGLET_STEP_VALUE},
      {RINGLET_STEP_INDEX, .axis = 0},
      {RINGLET_STEP_AND, {0, 1}},
      {RINGLET_STEP_ARRAY, .layout = LAYOUT(RINGLET_FLOAT32, 3, 1), .data = weights},
      {RINGLET_STEP_COMPLEX_NUMBER, .imag = 1},
      {RINGLET_STEP_CONJ, {4}},
      {RINGLET_STEP_MULTIPLY, {3, 5}},
      {RINGLET_STEP_ARRAY, .layout = LAYOUT(RINGLET_FLOAT32, 1), .name = "given"},
      {RINGLET_STEP_ABS, {0}},
      {RINGLET_STEP_MULTIPLY, {7, 8}},
      {RINGLET_STEP_WHERE, {2, 6, 9}}};
  ringlet_plan* plan;
  SUCCEEDS(plan_step(device, nodes, COUNT(nodes), &plan));
  RUN(plan, SPAN(input), SPAN(output), SPAN(weights));
  NEAR(output, 10, 0, 0, -20, 0, 0);

  nodes[5].operands[0] = 5;
  REFUSED("node 5 of load has the operand 5", plan_step(device, nodes, COUNT(nodes), &plan));
  nodes[5].operation = 0;
  REFUSED("node 5 of load has the operation 0", plan_step(device, nodes, COUNT(nodes), &plan));
  test_each_operation(device);
}
