/* The C interface. Calls share no state and print nothing. Objects may be read by several threads at once.
 *
 * A function that makes an object returns NULL only when memory runs out. Every function that takes a result or a
 * specializer accepts that NULL, and reports it as a failure. */
#ifndef SPIRV_HONE_H
#define SPIRV_HONE_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct HoneResult HoneResult;
typedef struct HoneSpecializer HoneSpecializer;

/* These are the program's exit statuses too. */
typedef enum HoneStatus { HONE_OK = 0, HONE_BAD_INPUT = 1, HONE_INTERNAL_ERROR = 3 } HoneStatus;

typedef struct HoneStatistics {
  uint64_t bytes_before, bytes_after;
  uint64_t instructions_before, instructions_after; /* in functions */
} HoneStatistics;

/* `flags` are those of the command line, one in each string: "-O", "--target-env=vulkan1.3", "--specialize=LIGHTS=4".
 * With none, the default pipeline runs. `words` may be in either byte order. */
HoneResult* hone_optimize(const uint32_t* words, size_t word_count, const char* const* flags, size_t flag_count);

/* Does once the work that all variants of a module share. It keeps neither `words` nor `flags`. */
HoneSpecializer* hone_specializer_create(const uint32_t* words, size_t word_count, const char* const* flags,
                                         size_t flag_count);
/* Each of `values` is "ID=VALUE" or "NAME=VALUE". */
HoneResult* hone_specialize(const HoneSpecializer* specializer, const char* const* values, size_t value_count);
void hone_specializer_destroy(HoneSpecializer* specializer);

/* Optimizes the stages of one graphics pipeline together, and puts a result for each in `results`. */
void hone_link(const uint32_t* const* stages, const size_t* word_counts, size_t stage_count, const char* const* flags,
               size_t flag_count, HoneResult** results);

HoneStatus hone_result_status(const HoneResult* result);
/* These two last as long as the result. The message is empty on success, and there are no words after a failure. */
const char* hone_result_message(const HoneResult* result);
const uint32_t* hone_result_words(const HoneResult* result, size_t* word_count);
HoneStatistics hone_result_statistics(const HoneResult* result);
void hone_result_destroy(HoneResult* result);

const char* hone_version(void);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
