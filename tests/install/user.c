/* A C program against the installed library. */
#include <ringlet/ringlet.h>
#include <stdio.h>
#include <stdlib.h>

static void check(ringlet_status status) {
  if (status == RINGLET_OK) return;
  fprintf(stderr, "%s\n", ringlet_last_error());
  exit(1);
}

int main(void) {
  static float reference[32][32], moved[32][32];
  float found[4];
  const int64_t sides[] = {32, 32};
  const ringlet_layout image = {RINGLET_FLOAT32, 2, sides};
  const ringlet_registration_spec pair = {sizeof pair, .reference = image, .moved = image};
  const ringlet_span images[] = {
      {reference, sizeof reference}, {moved, sizeof moved}, {found, sizeof found}};

  const double samples[] = {2, 3, -1, 4};
  double bins[3][2];
  const int64_t length = 4;
  const ringlet_transform_spec rfft = {sizeof rfft, RINGLET_RFFT, {RINGLET_FLOAT64, 1, &length}};
  const ringlet_span signal[] = {{samples, sizeof samples}, {bins, sizeof bins}};

  ringlet_plan* plan;
  reference[10][20] = moved[13][15] = 1;
  check(ringlet_plan_registration(NULL, &pair, NULL, &plan));
  check(ringlet_plan_run(plan, images, 3, NULL));
  ringlet_plan_destroy(plan);
  check(ringlet_plan_transform(NULL, &rfft, NULL, &plan));
  check(ringlet_plan_run(plan, signal, 2, NULL));
  ringlet_plan_destroy(plan);
  printf("shift %.0f %.0f, bin %g %g\n", found[0], found[1], bins[1][0], bins[1][1]);
  return 0;
}
