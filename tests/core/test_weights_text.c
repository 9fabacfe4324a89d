/* The weights parser on what people type and paste. */
#include "grid.h"

#include <locale.h>

static paraconv_status parse(const char *text, paraconv_weights *weights) {
  return paraconv_weights_parse(text, (int64_t)strlen(text), weights, LAST_ERROR);
}

static void print_text(const void *text) { printf("  text: %.300s\n", (const char *)text); }

/* `shape` is "levels: x y z: values". */
static void check_reads_as(const char *text, const char *shape) {
  describe_on_failure(print_text, text);
  paraconv_weights w;
  CHECK_OK(parse(text, &w));
  char got[400];
  int length = snprintf(got, sizeof got, "%d: %" PRId64 " %" PRId64 " %" PRId64 ":", w.levels,
                        w.size[0], w.size[1], w.size[2]);
  for (int64_t i = 0; i < min_of(w.size[0] * w.size[1] * w.size[2], 12); i++)
    length += snprintf(got + length, sizeof got - (size_t)length, " %.12g", w.values[i]);
  paraconv_weights_free(&w);
  CHECK(!w.values);
  CHECK_THAT(strcmp(got, shape) == 0, "read \"%s\", expected \"%s\"", got, shape);
}

#define ROW "1: 3 1 1: 1 2 1"
#define QUARTERS "1: 3 1 1: 0.25 0.5 0.25"
#define SQUARE "2: 2 2 1: 1 2 3 4"
#define DECIMALS "2: 2 2 1: 0.5 -1.25 3 4.5"
#define CUBE "3: 2 2 2: 1 2 3 4 5 6 7 8"

static const char *const ACCEPTED[][2] = {
    /* Typed */
    {"1 2 1", ROW},
    {"\n  1,2,1 \n\n", ROW},
    {"1, 2, 1,", ROW},
    {"+1 2. 1e0", ROW},
    {"5", "1: 1 1 1: 5"},
    {"1,2", "1: 2 1 1: 1 2"},
    {"1 2; 3 4", SQUARE},
    {"1,2; 3,4", SQUARE},
    {"1 2;\n3 4;", SQUARE},
    {"1;2;1", "2: 1 3 1: 1 2 1"},
    {"1,2,1;2,4,2", "2: 3 2 1: 1 2 1 2 4 2"},
    {"1 2\n3 4\n\n5 6\n7 8", CUBE},
    {"1 2; 3 4\n \n\n5 6; 7 8", CUBE},
    {"1/4 1/2 1 / 4", QUARTERS},
    {"\u00bc \u00bd \u00bc", QUARTERS},
    {"\u22121\u00a00\u00a01e\u22121", "1: 3 1 1: -1 0 0.1"},
    {"2.5D-01 5.0D-01 .25", QUARTERS},
    /* Python and NumPy */
    {"[1, 2, 1]", ROW},
    {"(1, 2, 1)", ROW},
    {"[1, 2,\n 1]", ROW},
    {"[\n\t1,\n\t2,\n\t1,\n]", ROW},
    {"[[1, 2, 1]]", "2: 3 1 1: 1 2 1"},
    {"[[[1, 2]], [[3, 4]]]", "3: 2 1 2: 1 2 3 4"},
    {"k = [[1, 2],  # first row\n     [3, 4]]", SQUARE},
    {"{{1, 2}, {3, 4}};", SQUARE},
    {"[0.25 0.5  0.25]", QUARTERS},
    {"[[[1. 2.]\n  [3. 4.]]\n\n [[5. 6.]\n  [7. 8.]]]", CUBE},
    {"[[1 2\n  1]]", "2: 3 1 1: 1 2 1"},
    {"[0.11111111 0.11111111 0.11111111 0.11111111 0.11111111 0.11111111\n 0.5]",
     "1: 7 1 1: 0.11111111 0.11111111 0.11111111 0.11111111 0.11111111 0.11111111 0.5"},
    {"array([[1, 2],\n       [3, 4]], dtype=int32)", SQUARE},
    {"array([1., 2., 1.],\n      shape=(3,), dtype=float32)", ROW},
    {"kernel = np.array([1, 2, 1]) / 4", QUARTERS},
    {"np.array(\n  [[1, 2], [3, 4]]\n)", SQUARE},
    {"[np.float64(0.25), np.float64(0.5), np.float64(0.25)]", QUARTERS},
    {"# savetxt header\n1.0e+00 2.0e+00\n# more\n3.0e+00 4.0e+00\n", SQUARE},
    /* MATLAB */
    {"K = [1 2; 3 4];", SQUARE},
    {"[1,2;3,4] % a comment", SQUARE},
    {"[1 2\n 3 4]", SQUARE},
    {"[[1 2];[3 4]]", SQUARE},
    {"[1 2 ...\n 1]", ROW},
    {"1/4 * [1 2 1]", QUARTERS},
    {"(1/4)*[1 2 1]", QUARTERS},
    {"[1 2 1]./4", QUARTERS},
    {"ans =\n\n     1     2\n     3     4\n", SQUARE},
    {"h =\n\n   1.0e-01 *\n\n    2.5000    5.0000    2.5000\n", QUARTERS},
    {"K(:,:,1) =\n\n 1 2\n 3 4\n\n\nK(:,:,2) =\n\n 5 6\n 7 8\n", CUBE},
    /* Spreadsheets and CSV */
    {"1\t2\r\n3\t4\r\n", SQUARE},
    {"1,2\r3,4\r", SQUARE},
    {"\ufeff1,2\r\n3,4\r\n", SQUARE},
    {"\ufeffleft,right\r\n1,2\r\n3,4\r\n", SQUARE},
    {"Kernel (2x2), sigma 1.5\n\n1,2\n3,4\n,\n", SQUARE},
    {"\"x [m]\",\"y [m]\"\n\"1\",\"2\"\n\"3\",\"4\"", SQUARE},
    {"\u6838\n1 2 1", ROW},
    {"1;2\n3;4", SQUARE},
    {"sep=;\nMeasured kernel;\n;\nleft;right\n1;2\n3;4", SQUARE},
    {"```csv\n1,2\n3,4\n```\n", SQUARE},
    {"0,25\t0,5\t0,25", QUARTERS},
    {"0,25 0,5 0,25", QUARTERS},
    {"0,5\t-1,25\n3\t4,5", DECIMALS},
    {"0,5;-1,25\n3;4,5", DECIMALS},
    {"\"0,5\",\"-1,25\"\n3,\"4,5\"", DECIMALS},
    {"0,05\n0,9\n0,05", "2: 1 3 1: 0.05 0.9 0.05"},
    {"2,5E-01\t5,0E-01\t2,5E-01", QUARTERS},
};

/* Each with words that its message must hold. */
static const char *const REFUSED[][2] = {
    {"", "empty"},
    {" \n;\n", "empty"},
    {"[]", "no weight"},
    {"1 2 1; 3 4", "row 2: its length is 2, but the first row's is 3"},
    {"[[1, 2], [3]]", "row 2: its length is 1"},
    {"1 2\n3 4\n\n5 6", "row 1 of slice 2: the slice ends"},
    {"1 2\n3 x", "row 2: \"x\" is not a number"},
    {"l 2 1\n2 4 2", "row 1: \"l\" is not a number"},
    {"one two", "not a number"},
    {"1 2\n#N/A 4", "row 2: \"#N/A\""},
    {"25% 50% 25%", "not a number"},
    {"25 % 50 %", "not a number"},
    {"0x10 1", "not a number"},
    {"[1 - 2]", "not a number"},
    {"1\u00bd 2", "not a number"},
    {"1 nan 1", "weight 2 is not finite"},
    {"nan nan\n1 2", "not finite"},
    {"1e999", "not finite"},
    {"1/0", "not finite"},
    {"[1 2]/0", "not finite"},
    {"1,,2", "cell 2 is empty"},
    {"1\t\t2", "cell 2 is empty"},
    {"1,2;3,4", "ambiguous"},
    {"0,25\n0,5\n0,25", "ambiguous"},
    {"1,000\t2,500", "thousands"},
    {"1 000\t2 000", "ambiguous"},
    {"0,5 1.5", "ambiguous"},
    {"[0,25 0,5 0,25]", "ambiguous"},
    {"[[1 2; 3 4], [5 6; 7 8]]", "ambiguous"},
    {"[0.11111111 0.11111111 0.11111111 0.11111111 0.11111111 0.11111111\n"
     " 0.11111111 0.11111111 0.11111111 0.11111111 0.11111111 0.11111111]",
     "ambiguous"},
    {"[1 2 3 ... 7 8 9]", "left out"},
    {"[[1 2]\n ...\n [3 4]]", "..."},
    {"[[1, 2], [3, 4]", "closing ] is missing"},
    {"[1, 2)", "bracket"},
    {"[1, [2, 3]]", "nested"},
    {"[[[[1]]]]", "three deep"},
    {"[1 2 1]'", "follows the last bracket"},
    {"np.ones((3, 3))", "opening bracket"},
};

TEST_CASES(text, pasted_forms_are_read, LENGTH(ACCEPTED)) {
  check_reads_as(ACCEPTED[number][0], ACCEPTED[number][1]);
}

TEST_CASES(text, ragged_or_ambiguous_text_names_its_cause, LENGTH(REFUSED)) {
  describe_on_failure(print_text, REFUSED[number][0]);
  paraconv_weights w;
  CHECK_FAILS(parse(REFUSED[number][0], &w), PARACONV_INVALID, REFUSED[number][1]);
  CHECK(!w.values);
}

TEST(text, only_the_given_length_is_read) {
  paraconv_weights w;
  CHECK_OK(paraconv_weights_parse(memcpy(scratch(3, 1), "1 25", 3), 3, &w, LAST_ERROR));
  CHECK(w.size[0] == 2 && w.values[1] == 2);
  paraconv_weights_free(&w);
  CHECK_FAILS(paraconv_weights_parse("1\0002\000", 4, &w, LAST_ERROR), PARACONV_INVALID, "UTF-16");
  CHECK_FAILS(paraconv_weights_parse(NULL, 1, &w, LAST_ERROR), PARACONV_INVALID, "NULL");
  CHECK_FAILS(paraconv_weights_parse("1", -1, &w, LAST_ERROR), PARACONV_INVALID, "negative");
  CHECK_FAILS(paraconv_weights_parse("1", 1, NULL, LAST_ERROR), PARACONV_INVALID, "NULL");
  paraconv_weights_free(NULL);
}

TEST_CASES(text, an_axis_takes_8193_taps_and_no_more, 3) {
  static const char *const UNITS[] = {"1 ", "1\n", "1\n\n"};
  const int64_t unit = (int64_t)strlen(UNITS[number]);
  char *text = scratch(PARACONV_MAX_TAPS + 1, unit);
  for (int64_t i = 0; i <= PARACONV_MAX_TAPS; i++)
    memcpy(text + i * unit, UNITS[number], (size_t)unit);
  paraconv_weights w;
  CHECK_OK(paraconv_weights_parse(text, PARACONV_MAX_TAPS * unit, &w, LAST_ERROR));
  CHECK(w.size[number] == PARACONV_MAX_TAPS);
  paraconv_weights_free(&w);
  CHECK_FAILS(paraconv_weights_parse(text, (PARACONV_MAX_TAPS + 1) * unit, &w, LAST_ERROR),
              PARACONV_LIMIT, "8193");
  CHECK_FAILS(paraconv_weights_parse(text, PARACONV_MAX_WEIGHTS_TEXT + 1, &w, LAST_ERROR),
              PARACONV_LIMIT, "16 MiB");
}

/* A start, a unit that fills 4 MiB, and an end. A pass that is quadratic in them would take hours.
 */
static const char *const REPEATED[][3] = {
    {"1 ", "...\n", ""}, {"[1\n", " \n", "1]"}, {"", "a\n", "1"}, {"1", " ", "/ 2"},
    {"1 %", " ", "a"},   {"[[1]", " ", "]"},    {"", "#\n", "1"}, {"1", ";", ""},
};

TEST_CASES(text, long_runs_of_filler_do_not_hang, LENGTH(REPEATED)) {
  enum { FILLER_BYTES = 4 << 20, ENDS_BYTES = 16 };
  char *text = scratch(FILLER_BYTES + ENDS_BYTES, 1);
  char *end = stpcpy(text, REPEATED[number][0]);
  while (end - text < FILLER_BYTES)
    end = stpcpy(end, REPEATED[number][1]);
  stpcpy(end, REPEATED[number][2]);
  paraconv_weights w;
  CHECK_OK(parse(text, &w));
  CHECK(w.size[0] * w.size[1] * w.size[2] == (number == 1 ? 2 : 1));
  paraconv_weights_free(&w);
}

/* CMake compiles this locale, whose decimal mark is a comma, and names its place in LOCPATH. */
TEST(locale, a_decimal_comma_in_the_host_program_changes_nothing) {
  CHECK_THAT(setlocale(LC_NUMERIC, "de_DE.UTF-8"), "no German locale: run this through ctest");
  paraconv_weights w;
  const paraconv_status status = parse("0.25 1.5", &w);
  setlocale(LC_NUMERIC, "C");
  CHECK_OK(status);
  CHECK(w.size[0] == 2 && w.values[0] == 0.25 && w.values[1] == 1.5);
  paraconv_weights_free(&w);
}
