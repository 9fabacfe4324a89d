/* The fuzz target of the weights parser: any bytes give sound weights or a message. */
#include "weights_target.h"

#include <paraconv.h>

#include <iconv.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool condition, const char *what, const uint8_t *data, size_t size) {
  if (condition)
    return;
  fprintf(stderr, "Not true: %s. The text was:\n%.*s\n", what, (int)size, (const char *)data);
  abort();
}

#define REQUIRE(condition) require(condition, #condition, data, size)

/* Written out as plain rows and slices, the weights must read back as they are. */
static bool survives_a_round_trip(const paraconv_weights *weights, int64_t count) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  for (int64_t i = 1; i <= count; i++)
    fprintf(stream, "%.17g%s", weights->values[i - 1],
            i % weights->size[0]                        ? " "
            : i % (weights->size[0] * weights->size[1]) ? "\n"
                                                        : "\n\n");
  fclose(stream);
  paraconv_weights again;
  const bool same = paraconv_weights_parse(text, (int64_t)length, &again, NULL) == PARACONV_OK &&
                    memcmp(again.size, weights->size, sizeof again.size) == 0 &&
                    memcmp(again.values, weights->values, (size_t)count * sizeof(double)) == 0;
  paraconv_weights_free(&again);
  free(text);
  return same;
}

/* Python and Qt take the message as UTF-8. A full stop at its end shows that it was not cut. */
static bool is_one_line_of_utf8(char *message) {
  size_t length = strlen(message);
  for (size_t i = 0; i < length; i++)
    if ((unsigned char)message[i] < ' ')
      return false;
  const bool whole = message[length - 1] == '.';
  char wide[4 * sizeof(paraconv_error)], *out = wide;
  size_t room = sizeof wide;
  static iconv_t decoder;
  if (!decoder)
    decoder = iconv_open("UTF-32LE", "UTF-8");
  return whole && iconv(decoder, &message, &length, &out, &room) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  paraconv_weights weights;
  paraconv_error error;
  if (paraconv_weights_parse((const char *)data, (int64_t)size, &weights, &error) != PARACONV_OK) {
    REQUIRE(!weights.values && error.message[0]);
    REQUIRE(is_one_line_of_utf8(error.message));
    return 0;
  }
  REQUIRE(!error.message[0] && weights.levels >= 1 && weights.levels <= 3);
  for (int axis = 0; axis < 3; axis++)
    REQUIRE(weights.size[axis] >= 1 &&
            weights.size[axis] <= (axis < weights.levels ? PARACONV_MAX_TAPS : 1));
  const int64_t count = weights.size[0] * weights.size[1] * weights.size[2];
  for (int64_t i = 0; i < count; i++)
    REQUIRE(isfinite(weights.values[i]));
  REQUIRE(survives_a_round_trip(&weights, count));
  paraconv_weights_free(&weights);
  return 0;
}
