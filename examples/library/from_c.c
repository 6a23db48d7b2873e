#include <spirv-hone/hone.h>
#include <stdio.h>

static uint32_t words[1 << 20];

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) return 1;
  const size_t count = fread(words, sizeof words[0], sizeof words / sizeof words[0], file);
  fclose(file);

  const char* flags[] = {"-O", "--strip-debug"};
  HoneResult* result = hone_optimize(words, count, flags, 2);
  const HoneStatus status = hone_result_status(result);
  size_t optimized_count = 0;
  if (hone_result_words(result, &optimized_count) != NULL) {
    printf("%zu words became %zu\n", count, optimized_count);
  } else {
    fprintf(stderr, "%s\n", hone_result_message(result));
  }
  hone_result_destroy(result);
  return (int)status;
}
