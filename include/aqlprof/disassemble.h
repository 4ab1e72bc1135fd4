/** @file
 * PM4 commands as text. */
#ifndef AQLPROF_DISASSEMBLE_H
#define AQLPROF_DISASSEMBLE_H

#include <stddef.h>
#include <stdint.h>

#include "aqlprof/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Describes a PM4 stream, one packet to a line, with the register and field names of a target.
 * Damaged commands are described as such, and are no error.
 * @param target Such as "gfx942".
 * @param words The stream.
 * @param word_count Its length: at most 1,048,575, as in an indirect buffer.
 * @param[out] text Receives as much as fits, and a terminating zero. It may be null if `capacity` is 0.
 * @param capacity The size of `text`.
 * @param[out] needed If not null, receives the capacity that the whole text needs. */
AQLPROF_API aqlprof_status_t aqlprof_disassemble(const char* target, const uint32_t* words, size_t word_count,
                                                 char* text, size_t capacity, size_t* needed);

#ifdef __cplusplus
}
#endif
#endif
