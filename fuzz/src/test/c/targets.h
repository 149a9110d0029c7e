/* The parts of the libFuzzer target. Each aborts when a property does not hold. */
#ifndef BJ_FUZZ_TARGETS_H
#define BJ_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

/* Bytes that a peer wrote. */
void fuzz_reply(const uint8_t *data, size_t bytes);
void fuzz_ring(const uint8_t *data, size_t bytes);
void fuzz_hello(const uint8_t *data, size_t bytes);

/* Text, which they may change. */
void fuzz_settings(char *text);
void fuzz_endpoint(char *text);

#endif
