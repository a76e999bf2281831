/* Preloaded into a test's own process, to see the input buffer that rusticl hands to its driver.

   The tests' kernels start with a marked argument, by which the buffer is known. In Mesa 26 the
   driver copies the finished buffer. Mesa 22.3 copies it first, writes the addresses into the copy,
   and frees that after the launch. */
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
    memmove(captured, from, captured_size = size);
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
