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
    /* Line ends */
    {"1,2,1\r\r\n2,4,2\r\r\n1,2,1\r\r\n", "2: 3 3 1: 1 2 1 2 4 2 1 2 1"},
    {"1 2\r\r\r\n3 4", SQUARE},
    {"1 2\n\r3 4\n\r", SQUARE},
    {"1 2\r\r\n3 4\r\r\n\r\r\n5 6\r\r\n7 8", CUBE},
    {"1 2\r3 4\r\r5 6\r7 8", CUBE},
    {"[1 2 ...\r\r\n 1]", ROW},
    /* Close to what is refused, but with one reading */
    {"[0.5 1 0.5] * 2", ROW},
    {"[0.5, 1, 0.5] * 2.0", ROW},
    {"[0.5, 1, 0.5] .* 2", ROW},
    {"2 * [1, 2, 1] / 8", QUARTERS},
    {"-1 * [-1, -2, -1]", ROW},
    {"2 * [0.5, 1; 1.5, 2]", SQUARE},
    {"np.array([0.5, 1, 0.5]) * 2", ROW},
    {"[0,1]", "1: 2 1 1: 0 1"},
    {"0,1,0", "1: 3 1 1: 0 1 0"},
    {"[[1,2], [3,4]]", SQUARE},
    {"[1,2,\n 1]", ROW},
    {"1,2,\n3,4,", SQUARE},
    {"0.25,0.5, 0.25", QUARTERS},
    {"[ 4,16,24,16, 4]", "1: 5 1 1: 4 16 24 16 4"},
    {"01,02,01", ROW},
    {"1 2\n\n3 4", "3: 2 1 2: 1 2 3 4"},
    {"1,2\n3,4\n,\n5,6\n7,8", CUBE},
    {"\"1,250\",\"0,5\"", "1: 2 1 1: 1.25 0.5"},
    {"\ta\tb\n\t1\t2\t\n\t3\t4", SQUARE},
    {"1 2\n\t3 4", SQUARE},
    {"k,l,m\n1,2,1", ROW},
    {"V1,V2,V3\n1,2,1", ROW},
    {",Kernel,\n1,2,1", ROW},
    {"Gaussian sigma 1.5\n1 2 1", ROW},
    {"PSF at NA 1.4\n1 2 1", ROW},
    {"## Kernel, small\n1 2 1", ROW},
    {"K(:,:,1) = 1\n\nK(:,:,2) = 2", "3: 1 1 2: 1 2"},
    {"k = 5\n", "1: 1 1 1: 5"},
    {"a,b,c\n-1,-2,-1\n0,0,0\n1,2,1", "2: 3 3 1: -1 -2 -1 0 0 0 1 2 1"},
    {"0,1,2\n-1,0,1\n-2,-1,0", "2: 3 3 1: 0 1 2 -1 0 1 -2 -1 0"},
    {"0,1,2;3,4,5", "2: 3 2 1: 0 1 2 3 4 5"},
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
    /* Python repeats where MATLAB scales */
    {"[0.2]*5", "\"*5\" is ambiguous: it repeats"},
    {"5 * [0.2]", "\"5 *\" is ambiguous: it repeats"},
    {"k = (0.2,) * 5", "repeats"},
    {"[[1, 1, 1]] * 3", "repeats"},
    {"[[1/9]*3]*3", "repeats"},
    {"np.array([0.2]*5)", "repeats"},
    {"5*[1]/5", "repeats"},
    /* Commas and spaces that may lie within numbers */
    {"0,25, 0,5, 0,25", "\"0,25\" is ambiguous"},
    {"0,5, 1, 0,5", "\"0,5\" is ambiguous"},
    {"0,25, 0,5, 0.25", "ambiguous"},
    {"[1,5, 2,5, 1,5]", "\"1,5\" is ambiguous"},
    {"[[0,5, 1], [1, 0,5]]", "ambiguous"},
    {"[0,25; 0,5; 0,25]", "ambiguous"},
    {"0,25,\n0,5,\n0,25,", "ambiguous"},
    {"0,25,0,5,0,25", "ambiguous"},
    {"0,0625;0,125;1.250,5\n0,0625;0,125;1.250,5", "\"1.250,5\" is ambiguous"},
    {"0,25;0,125;1.250,5", "thousands"},
    {"1,250.5\n2,500.5", "thousands"},
    {"\"1,250\",500,\"1,250\"", "thousands"},
    {"0,5;1.5\n0,5;1.5", "one separator"},
    {"0,5\t1.5", "ambiguous"},
    {"1 2; 3 4\n5 6; 7 8", "one separator"},
    {"0,05,1,0,05", "leading 0"},
    {"1 000\n2 000", "leading 0"},
    /* Names of rows and columns, from R and pandas */
    {"\"\",\"V1\",\"V2\"\n\"1\",1,2\n\"2\",3,4\n", "row names"},
    {"\"\";\"V1\";\"V2\"\n\"1\";0,5;2\n\"2\";3;4,5\n", "row names"},
    {"\"V1\" \"V2\"\n\"1\" 1 2\n\"2\" 3 4\n", "row names"},
    {"\"1\",1,2\n\"2\",3,4\n", "row names"},
    {"\"\",\"a\"\n\"0\",\"5\"\n", "row names"},
    {",a,b\n0,1,2\n1,3,4\n", "row names"},
    {"\ta\tb\n7\t1\t2\n9\t3\t4\n", "row names"},
    {"   a  b\n0  1  2\n1  3  4\n", "row names"},
    {"row,a,b\n1,1,2\n2,3,4\n3,5,6\n", "row names"},
    {"offset,weight\n-1,0.25\n0,0.5\n1,0.25\n", "row names"},
    {",0,1\n0,1,2\n1,3,4\n", "names of rows and columns"},
    {"0,1,2\n1,2,1\n2,4,2\n1,2,1\n", "number the columns"},
    /* Empty cells and rows */
    {"1,2,1\n\n2,4,2\n\n1,2,1\n", "a blank line lies between all rows"},
    {"1\t2\n\t\n3\t4", "a blank line lies between all rows"},
    {"1\t2\t\n\t3\t4", "row 2: it starts in another column"},
    {"\t1\t2\n3\t4\t", "another column"},
    {"1\t\n\t2", "another column"},
    {"1;;2", "empty"},
    {"[1 2; 3 4;;; 5 6; 7 8]", "two semicolons"},
    /* Damaged first rows, which are no titles */
    {"l 2 l\n2 4 2\n1 2 1", "row 1: \"l\" is not a number"},
    {"NA,NA,NA\n2,4,2\n1,2,1", "row 1: \"NA\" is not a number"},
    {"Kernel\nNA,0.5,n/a\n2,4,2", "\"NA\""},
    {"None\n2\n1", "\"None\""},
    {"TRUE,TRUE,FALSE\n1,1,0", "\"TRUE\""},
    {"Err:502\tErr:503\n1\t2", "\"Err:502\""},
    {"l O -l\n2 0 -2", "\"l\""},
    {"a b a\n2 4 2", "start it with \"# \""},
    {"one 2 one\n2 4 2", "\"one\""},
    {"\uff11 \uff12 \uff13\n4 5 6", "\"\uff11\""},
    {"\u20141 0 \u20142\n1 0 2", "\"\u20141\""},
    {"###\t2\t1\n2\t4\t2", "\"###\""},
    {"#\u041d/\u0414;2\n2;4", "\"#\u041d/\u0414\""},
    {"sigma = 1.5\n0.25\n0.5\n0.25", "\"sigma\""},
    /* Quoted as typed */
    {"1\t2\n3\t(4)", "row 2: \"(4)\" is not a number"},
    {"1\u00bd", "\"1\u00bd\" is not a number"},
    {"\u00bd5", "\"\u00bd5\""},
    {"1 .\u00bd", "\".\u00bd\""},
    {"1 \u2212\u00bdx", "\"\u2212\u00bdx\""},
    {"1 3\u00d73", "\"3\u00d73\""},
    {"1 1 / x", "\"1 / x\""},
    {"[1 2 \u2026 9]", "\"\u2026\" stands for"},
    {"1 \u200e2", "\"<U+200E>2\""},
    {"1 2\xbd", "\"2\\xBD\""},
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
    {"1", "\r", "\n"},   {"1", "\r", ""},       {"", "\t", "1"},  {"", "\n", "1"},
    {"1 ", "#", ""},
};

static const char *long_text(const char *const parts[3]) {
  enum { FILLER_BYTES = 4 << 20, ENDS_BYTES = 32 };
  char *text = scratch(FILLER_BYTES + ENDS_BYTES, 1);
  char *end = stpcpy(text, parts[0]);
  while (end - text < FILLER_BYTES)
    end = stpcpy(end, parts[1]);
  stpcpy(end, parts[2]);
  return text;
}

TEST_CASES(text, long_runs_of_filler_do_not_hang, LENGTH(REPEATED)) {
  paraconv_weights w;
  CHECK_OK(parse(long_text(REPEATED[number]), &w));
  CHECK(w.size[0] * w.size[1] * w.size[2] == (number == 1 ? 2 : 1));
  paraconv_weights_free(&w);
}

static const char *const LONG_FAULTS[][3] = {
    {"", "\u200b", "x"},  {"", " ", "1 x"},          {"1 ", "#N", ""},
    {"1", ".000", ",5x"}, {"# ", "1", "\n1111111x"}, {"1 ", "\u00bd", ""},
};

TEST_CASES(text, a_fault_in_long_text_is_quoted_without_hanging, LENGTH(LONG_FAULTS)) {
  paraconv_weights w;
  CHECK_FAILS(parse(long_text(LONG_FAULTS[number]), &w), PARACONV_INVALID, "is not a number");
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
