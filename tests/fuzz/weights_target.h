/* The entry point that libFuzzer and the seeded driver call. */
#ifndef TESTS_WEIGHTS_TARGET_H
#define TESTS_WEIGHTS_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
