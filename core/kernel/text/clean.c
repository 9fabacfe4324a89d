/* Turns pasted text into the plain form that the readers of weights expect. */
#include "kernel/text/reader.h"

static const struct {
  char from[4];
  char to[4]; /* at most half as long again: see PC_CLEAN_SIZE */
} REPLACEMENTS[] = {
    {"\r\n", "\n"},    {"\r", "\n"},      {"\ufeff", ""},    {"\u200b", ""},    {"\u2212", "-"},
    {"\u2010", "-"},   {"\u2011", "-"},   {"\u2012", "-"},   {"\u2013", "-"},   {"\u00a0", " "},
    {"\u2007", " "},   {"\u2009", " "},   {"\u202f", " "},   {"\u3000", " "},   {"\u2044", "/"},
    {"\u00d7", "*"},   {"\u2026", "..."}, {"\u00bd", "1/2"}, {"\u00bc", "1/4"}, {"\u00be", "3/4"},
    {"\u2153", "1/3"}, {"\u2154", "2/3"}, {"\u215b", "1/8"}, {"\u215c", "3/8"}, {"\u215d", "5/8"},
    {"\u215e", "7/8"}, {"\u2159", "1/6"}, {"\u2155", "1/5"},
};

static bool starts_with(pc_span text, const char *prefix) {
  const size_t length = strlen(prefix);
  return (size_t)(text.end - text.begin) >= length && memcmp(text.begin, prefix, length) == 0;
}

/* What stands for the start of `text`, which then moves past it; NULL if it stays as it is. */
static const char *replacement(pc_span *text, bool after_digit) {
  if (*text->begin != '\r' && (unsigned char)*text->begin < 0x80)
    return NULL;
  for (size_t i = 0; i < sizeof REPLACEMENTS / sizeof *REPLACEMENTS; i++) {
    if (*text->begin != REPLACEMENTS[i].from[0] || !starts_with(*text, REPLACEMENTS[i].from))
      continue;
    if (after_digit && pc_is_digit(*REPLACEMENTS[i].to))
      return NULL; /* one and a half must not become 11/2 */
    text->begin += strlen(REPLACEMENTS[i].from);
    return REPLACEMENTS[i].to;
  }
  return NULL;
}

static void replace_characters(pc_span text, char *clean) {
  char *out = clean;
  while (!pc_span_empty(text)) {
    const char *plain = replacement(&text, out > clean && pc_is_digit(out[-1]));
    if (plain)
      out = stpcpy(out, plain);
    else
      *out++ = *text.begin++;
  }
  *out = '\0';
}

/* A spreadsheet's "#N/A" and "25 %" are cells, and dropping them would change the kernel. */
static bool starts_comment(const char *at, bool line_is_blank) {
  if (*at == '`') /* Markdown's fence */
    return line_is_blank && strncmp(at, "```", 3) == 0;
  if (*at == '#')
    return at[1] < 'A' || at[1] > 'Z';
  return *at == '%' && (line_is_blank || pc_is_letter(at[1 + strspn(at + 1, " ")]));
}

static const char *past_name(const char *at) {
  if (!pc_is_letter(*at))
    return at;
  while (pc_is_letter(*at) || pc_is_digit(*at) || *at == '_')
    at++;
  return at;
}

/* Past "name =" where `any_name`, and past MATLAB's slice heading "name(:,:,2) =" always. */
static const char *past_assignment(const char *start, bool any_name) {
  const char *at = past_name(start);
  if (at == start)
    return start;
  if (strncmp(at, "(:,:,", 5) == 0) {
    at += 5 + strspn(at + 5, "0123456789");
    at += *at == ')';
  } else if (!any_name) {
    return start;
  }
  at += strspn(at, " ");
  return *at == '=' ? at + 1 : start;
}

/* The value within NumPy's "np.float64(0.5)", or an empty span. */
static pc_span numpy_scalar(const char *at) {
  const pc_span none = {at, at};
  if (strncmp(at, "np.float", 8) != 0 && strncmp(at, "np.int", 6) != 0 &&
      strncmp(at, "np.uint", 7) != 0)
    return none;
  const char *open = past_name(at + 3);
  if (*open != '(')
    return none;
  const char *close = open + 1 + strspn(open + 1, "0123456789+-.e");
  return *close == ')' ? (pc_span){open + 1, close} : none;
}

/* Copies one line down to `out`, less what is not data. Returns the end of the copy. */
static char *clean_line(const char **line, char *out, bool *seen_text) {
  char *const start = out;
  const char *in = *line;
  while (*in == ' ' || *in == '\t')
    *out++ = *in++;
  if (starts_comment(in, true)) { /* with its line end, or it would part two slices */
    in += strcspn(in, "\n");
    *line = in + (*in == '\n');
    return start;
  }
  const bool first = !*seen_text;
  *seen_text |= *in != '\n';
  for (in = past_assignment(in, first); *in && *in != '\n' && !starts_comment(in, false);) {
    const pc_span scalar = *in == 'n' && (out == start || !pc_is_letter(out[-1]))
                               ? numpy_scalar(in)
                               : (pc_span){in, in};
    if (!pc_span_empty(scalar)) {
      memmove(out, scalar.begin, (size_t)(scalar.end - scalar.begin));
      out += scalar.end - scalar.begin;
      in = scalar.end + 1;
    } else if (*in == '/') { /* a fraction is one word */
      while (out > start && out[-1] == ' ')
        out--;
      in += 1 + strspn(in + 1, " ");
      *out++ = '/';
    } else {
      *out++ = *in++;
    }
  }
  in += strcspn(in, "\n");
  if (*in == '\n')
    *out++ = *in++;
  *line = in;
  return out;
}

paraconv_status pc_weights_clean(const char *text, size_t length, char *clean,
                                 paraconv_error *error) {
  if (memchr(text, '\0', length))
    return PC_FAIL(error, PARACONV_INVALID,
                   "The weights hold a NUL byte: give them as UTF-8 text, not UTF-16 or binary.");
  replace_characters((pc_span){text, text + length}, clean);
  char *out = clean;
  bool seen_text = false;
  for (const char *in = clean; *in;)
    out = clean_line(&in, out, &seen_text);
  *out = '\0';
  return PARACONV_OK;
}
