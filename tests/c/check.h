/* What the C tests share. A failed check is printed and counted. */
#ifndef RINGLET_TESTS_CHECK_H
#define RINGLET_TESTS_CHECK_H

#include <ringlet/ringlet.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define LIST(...)                                                  \
  {                                                                \
    COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]) { __VA_ARGS__ } \
  }
#define LAYOUT(type, ...)                                                \
  {                                                                      \
    type, COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]) { __VA_ARGS__ } \
  }
#define SPAN(array) \
  { array, sizeof(array) }

#define CHECK(holds) check(holds, #holds, __FILE__, __LINE__)
#define SUCCEEDS(call) CHECK((call) == RINGLET_OK)
#define FAILS(status, words, call) CHECK((call) == (status) && last_error_holds(words))
#define REFUSED(words, call) FAILS(RINGLET_INVALID_ARGUMENT, words, call)
/* Whether the floats are those listed, up to rounding. */
#define NEAR(actual, ...) \
  CHECK(are_near(actual, (float[]){__VA_ARGS__}, COUNT(((float[]){__VA_ARGS__}))))

int check(int holds, const char* what, const char* file, int line);
int last_error_holds(const char* words);
int are_near(const float* actual, const float* expected, size_t count);

void test_jobs(const ringlet_device* device);
void test_steps(const ringlet_device* device);
/* Both return 0 if there is no such device. */
int test_own_vulkan_device(void);
int test_own_cuda_context(void);

#endif
