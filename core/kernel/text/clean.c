/* Turns pasted text into the plain form that the readers of weights expect. */
#include "kernel/text/reader.h"

#define IN_NUMBER DIGITS ".eEdD"

static const struct {
  char from[4];
  char to[4]; /* at most half as long again: see PC_CLEAN_SIZE */
} REPLACEMENTS[] = {
    {"\ufeff", ""},    {"\u200b", ""},    {"\u2212", "-"},   {"\u2010", "-"},   {"\u2011", "-"},
    {"\u2012", "-"},   {"\u2013", "-"},   {"\u00a0", " "},   {"\u2007", " "},   {"\u2009", " "},
    {"\u202f", " "},   {"\u3000", " "},   {"\u2044", "/"},   {"\u00d7", "*"},   {"\u2026", "..."},
    {"\u00bd", "1/2"}, {"\u00bc", "1/4"}, {"\u00be", "3/4"}, {"\u2153", "1/3"}, {"\u2154", "2/3"},
    {"\u215b", "1/8"}, {"\u215c", "3/8"}, {"\u215d", "5/8"}, {"\u215e", "7/8"}, {"\u2159", "1/6"},
    {"\u2155", "1/5"},
};

static bool starts_with(pc_span text, const char *prefix) {
  const size_t length = strlen(prefix);
  return (size_t)(text.end - text.begin) >= length && memcmp(text.begin, prefix, length) == 0;
}

/* What stands for the start of `text`, which then moves past it; NULL if it stays as it is. */
static const char *replacement(pc_span *text, char previous) {
  if ((unsigned char)*text->begin < 0x80)
    return NULL;
  for (size_t i = 0; i < sizeof REPLACEMENTS / sizeof *REPLACEMENTS; i++) {
    if (*text->begin != REPLACEMENTS[i].from[0] || !starts_with(*text, REPLACEMENTS[i].from))
      continue;
    const char *next = text->begin + strlen(REPLACEMENTS[i].from);
    if (pc_is_digit(*REPLACEMENTS[i].to) &&
        (pc_is_one_of(previous, IN_NUMBER) || (next < text->end && pc_is_one_of(*next, IN_NUMBER))))
      return NULL; /* one and a half must not become 11/2 */
    text->begin = next;
    return REPLACEMENTS[i].to;
  }
  return NULL;
}

/* Each copy through a text-mode file on Windows adds a CR, so all those beside an LF are part of
 * its line end. Without an LF, each is one. */
static char *replace_line_ends(pc_span *text, char *out) {
  const char *const start = text->begin;
  size_t feeds = 0;
  for (; text->begin < text->end && pc_is_one_of(*text->begin, "\r\n"); text->begin++)
    feeds += *text->begin == '\n';
  const size_t count = feeds ? feeds : (size_t)(text->begin - start);
  return (char *)memset(out, '\n', count) + count;
}

static void replace_characters(pc_span text, char *clean) {
  char *out = clean;
  while (!pc_span_empty(text)) {
    const char *plain = replacement(&text, *(out > clean ? out - 1 : " "));
    if (plain)
      out = stpcpy(out, plain);
    else if (*text.begin == '\r' || *text.begin == '\n')
      out = replace_line_ends(&text, out);
    else
      *out++ = *text.begin++;
  }
  *out = '\0';
}

/* Moves `typed` past what cleans to `clean`, if it starts with that. */
static bool cleans_to(pc_span *typed, pc_span clean) {
  const char *const start = clean.begin;
  while (!pc_span_empty(clean) && !pc_span_empty(*typed)) {
    pc_span rest = *typed;
    const char *plain = replacement(&rest, ' ');
    if (plain && (*plain || clean.begin > start) && starts_with(clean, plain)) {
      clean.begin += strlen(plain);
      *typed = rest;
      continue;
    }
    if (*typed->begin == *clean.begin)
      clean.begin++;
    else if (*typed->begin != ' ' || clean.begin == start) /* a fraction loses its spaces */
      return false;
    typed->begin++;
  }
  return pc_span_empty(clean);
}

pc_span pc_weights_as_typed(pc_span typed, pc_span clean) {
  const ptrdiff_t longest = 4 * (clean.end - clean.begin) + 8; /* keeps the search linear */
  for (const char *at = typed.begin; at < typed.end; at++) {
    pc_span rest = {at, typed.end - at > longest ? at + longest : typed.end};
    if (cleans_to(&rest, clean))
      return (pc_span){at, rest.begin};
  }
  return clean;
}

/* A spreadsheet's "###" for a narrow cell, or its "#N/A" in another script. */
static bool is_error_cell(const char *at) {
  enum { LONGEST = 32 }; /* bounds the work on a run of them */
  const char *end = pc_span_find((pc_span){at, at + strnlen(at, LONGEST)}, " \t\n,;");
  return pc_is_one_of(*end, "\t,;") && (at[1] == '#' || (unsigned char)at[1] >= 0x80);
}

/* A spreadsheet's "#N/A" and "25 %" are cells, and dropping them would change the kernel. */
static bool starts_comment(const char *at, bool line_is_blank) {
  if (*at == '`') /* Markdown's fence */
    return line_is_blank && strncmp(at, "```", 3) == 0;
  if (*at == '#')
    return (at[1] < 'A' || at[1] > 'Z') && !is_error_cell(at);
  return *at == '%' && (line_is_blank || pc_is_letter(at[1 + strspn(at + 1, " ")]));
}

static const char *past_name(const char *at) {
  if (!pc_is_letter(*at))
    return at;
  while (pc_is_letter(*at) || pc_is_digit(*at) || *at == '_')
    at++;
  return at;
}

/* Whether `at` has one number, with more text on later lines: "sigma = 2" is no first weight. */
static bool is_setting(const char *at) {
  at += strspn(at, " ");
  const size_t length = strspn(at, IN_NUMBER "+-");
  at += length + strspn(at + length, " ");
  return length > 0 && *at == '\n' && at[strspn(at, " \t\n")];
}

/* Past "name =" where `any_name`, and past MATLAB's slice heading "name(:,:,2) =" always. */
static const char *past_assignment(const char *start, bool any_name) {
  const char *at = past_name(start);
  if (at == start)
    return start;
  const bool slice = strncmp(at, "(:,:,", 5) == 0;
  if (slice) {
    at += 5 + strspn(at + 5, DIGITS);
    at += *at == ')';
  } else if (!any_name) {
    return start;
  }
  at += strspn(at, " ");
  return *at == '=' && (slice || !is_setting(at + 1)) ? at + 1 : start;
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
  const char *close = open + 1 + strspn(open + 1, DIGITS "+-.e");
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
    } else if (*in == '#') { /* a cell, whose later ones start no comment either */
      while (*in == '#')
        *out++ = *in++;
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
