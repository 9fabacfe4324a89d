/* Quotes a piece of the weights text in a message, as it was typed. */
#include "kernel/text/reader.h"

#include <stdio.h>

enum { LONGEST_QUOTE = 40, LONGEST_ESCAPE = sizeof "<U+0000>" };

/* The length of the UTF-8 character that `text` starts with, or 0 if it is not valid. */
static int decode(pc_span text, unsigned *code) {
  static const unsigned LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
  *code = (unsigned char)*text.begin;
  if (*code < 0x80)
    return 1;
  const int length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
  if (*code < 0xc0 || *code > 0xf4 || length > text.end - text.begin)
    return 0;
  *code &= 0x7fU >> length;
  for (int i = 1; i < length; i++) {
    if ((text.begin[i] & 0xc0) != 0x80)
      return 0;
    *code = *code << 6 | (text.begin[i] & 0x3fU);
  }
  const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < LEAST[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* Controls, odd spaces and marks of direction: a quote that hid them would look like a number. */
static bool is_invisible(unsigned code) {
  return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0xad ||
         (code >= 0x2000 && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x205f && code <= 0x206f);
}

paraconv_status pc_weights_fail_at(const pc_weights_reader *reader, pc_span text,
                                   const char *cause) {
  text.end = pc_span_find(text, "\n");
  if (text.end - text.begin > LONGEST_QUOTE) {
    text.end = text.begin + LONGEST_QUOTE;
    for (int i = 0; i < 3 && (*text.end & 0xc0) == 0x80; i++)
      text.end--; /* not within a character */
  }
  text = pc_weights_as_typed(reader->typed, text);
  char quote[3 * LONGEST_QUOTE] = "";
  for (char *out = quote; !pc_span_empty(text) && out + LONGEST_ESCAPE <= quote + sizeof quote;) {
    unsigned code = 0;
    const int length = decode(text, &code);
    if (length == 0)
      out += snprintf(out, LONGEST_ESCAPE, "\\x%02X", (unsigned char)*text.begin);
    else if (code == '\t')
      *out++ = ' ';
    else if (is_invisible(code))
      out += snprintf(out, LONGEST_ESCAPE, "<U+%04X>", code & 0xffffU);
    else
      out = mempcpy(out, text.begin, (size_t)length);
    text.begin += length ? length : 1;
  }
  return pc_weights_fail(reader, "\"%s\" %s", quote, cause);
}
