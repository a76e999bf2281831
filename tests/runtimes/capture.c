/* Preloaded into a test's own process, to see the input buffer that rusticl hands to its driver.

   rusticl copies the buffer for each launch, writes the addresses into the copy, and frees it after
   the launch. The tests' kernels start with a marked argument, by which the copy is known. */
#include <stddef.h>
#include <string.h>

void __libc_free(void *);

unsigned char captured[1 << 16];
size_t captured_size;

static void *copy;
static size_t copy_size;

void *memcpy(void *to, const void *from, size_t size) {
  if (size > 8 && size <= sizeof captured && memcmp(from, "<input!>", 8) == 0) {
    copy = to;
    copy_size = size;
  }
  return memmove(to, from, size);
}

void free(void *block) {
  if (block && block == copy) {
    memmove(captured, block, captured_size = copy_size);
    copy = NULL;
  }
  __libc_free(block);
}
