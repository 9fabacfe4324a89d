/* ParaConv's C interface: convolution of multicomponent fields on structured grids.
 *
 * Make a kernel, bind it to a grid in a plan, and execute the plan in a context. Kernels and plans
 * never change and may be shared between threads; a context serves one thread at a time.
 *
 * Triples are x, y, z. A struct that starts with `struct_size` may grow at its end: set that member
 * to sizeof the struct. A member left at zero takes its default. Every `error` may be NULL. */
#ifndef PARACONV_H
#define PARACONV_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define PARACONV_API __attribute__((visibility("default")))
#else
#define PARACONV_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Limits. A call that would pass one fails with PARACONV_LIMIT before it allocates. */
#define PARACONV_MAX_TAPS 8193                        /* along one axis */
#define PARACONV_MAX_DENSE_WEIGHTS (INT64_C(1) << 25) /* custom, dense, or of a stretched axis */
#define PARACONV_MAX_WEIGHTS_TEXT (INT64_C(16) << 20) /* bytes */
#define PARACONV_MAX_INDEX (INT64_C(1) << 48)         /* of any index, and of a field's values */
#define PARACONV_MAX_COMPONENTS 65535
#define PARACONV_MAX_RANGED_COMPONENTS 256
#define PARACONV_MAX_TALLIED_SAMPLES (INT64_C(1) << 39)
#define PARACONV_MAX_TALLIED_PLANES 16384
#define PARACONV_MAX_SCALES 12
#define PARACONV_MAX_ITERATIONS 10000

/* ---- Status ---- */

typedef enum paraconv_status {
  PARACONV_OK = 0,
  PARACONV_INVALID = 1,        /* an argument, or a combination of them, makes no sense */
  PARACONV_LIMIT = 2,          /* past a limit above, or a memory limit too small for one tile */
  PARACONV_OUT_OF_MEMORY = 3,  /* on the host or the device */
  PARACONV_NO_DEVICE = 4,      /* a GPU is needed and none is usable */
  PARACONV_DEVICE_ERROR = 5,   /* a CUDA call failed */
  PARACONV_CANCELLED = 6,      /* by the progress callback */
  PARACONV_NAN_IN_INTEGER = 7, /* a result is NaN and the output type cannot hold it */
  PARACONV_TRANSPORT_ERROR = 8 /* communication between ranks failed */
} paraconv_status;

/* Why a call failed, as a sentence in UTF-8 for the user. Empty after success. */
typedef struct paraconv_error {
  char message[512];
} paraconv_error;

/* "major.minor.patch". */
PARACONV_API const char *paraconv_version(void);

/* ---- Fields ---- */

typedef enum paraconv_type {
  PARACONV_FLOAT32 = 0,
  PARACONV_FLOAT64 = 1,
  PARACONV_INT8 = 2,
  PARACONV_UINT8 = 3,
  PARACONV_INT16 = 4,
  PARACONV_UINT16 = 5,
  PARACONV_INT32 = 6,
  PARACONV_UINT32 = 7,
  PARACONV_INT64 = 8,
  PARACONV_UINT64 = 9
} paraconv_type;

/* Bytes of one value; 0 for a number that is no type. */
PARACONV_API int64_t paraconv_type_size(paraconv_type type);

typedef enum paraconv_memory {
  PARACONV_MEMORY_HOST = 0,
  PARACONV_MEMORY_DEVICE = 1
} paraconv_memory;

/* The samples with begin <= index < end on each axis. */
typedef struct paraconv_box {
  int64_t begin[3];
  int64_t end[3];
} paraconv_box;

/* Some components of a field over one box, wherever and however they lie in memory. */
typedef struct paraconv_view {
  void *data; /* the first component of the sample at box.begin, aligned for its type */
  paraconv_type type;
  paraconv_memory memory;
  paraconv_box box;
  int64_t stride[3];        /* in values, signed; 0 repeats a value (sources only) */
  int64_t component_stride; /* in values, signed */
  int64_t first_component;  /* which of the field's components `data` points at */
  int64_t components;       /* how many this view holds: 1 for each array of an SOA field */
  uint64_t version;         /* host sources: not 0 lets the context keep a copy on the device.
                               The same `data` and version promise the same values. */
} paraconv_view;

/* A view of interleaved host values with x fastest, as VTK and C-ordered [z][y][x][c] hold them. */
PARACONV_API paraconv_view paraconv_dense_view(void *data, paraconv_type type, paraconv_box box,
                                               int64_t components);

/* Source views of one type, in the domain's indices. Where they overlap, the first one counts. */
typedef struct paraconv_field {
  const paraconv_view *views;
  int64_t count;
} paraconv_field;

/* The least and the greatest value, in double and without NaN; reversed if there is none. A field
 * has one for each component, and then, if it has several, one for its magnitude. */
typedef struct paraconv_range {
  double all[2];
  double finite[2]; /* without infinities, or magnitudes whose square is one */
} paraconv_range;

/* A sum whose bits no order of its terms changes. All zeros is 0. */
typedef struct paraconv_sum {
  int64_t place, digits[4];
} paraconv_sum;

/* Sums over the samples at which a quantity is not NaN: of their sizes, of size times quantity, and
 * of the sizes where it is below zero. */
typedef struct paraconv_tally {
  paraconv_sum size, total, negative;
} paraconv_tally;

/* Joins the tallies of two jobs or ranks. */
PARACONV_API void paraconv_tally_add(paraconv_tally *to, const paraconv_tally *more);
/* Both are NaN if no sample counted. */
PARACONV_API double paraconv_tally_mean(const paraconv_tally *tally);
PARACONV_API double paraconv_tally_negative_share(const paraconv_tally *tally);

/* ---- A sweep's table ---- */

/* Half octaves from two spacings to a quarter of `length`, and at least three. Gives how many: 0 if
 * the spacing is not positive. */
#define PARACONV_MAX_DEFAULT_WIDTHS 13
PARACONV_API int32_t paraconv_sweep_widths(double spacing, double length, double *widths);

/* d energy / d wavenumber, where the wavenumber is pi / width. Widths rise. One alone gives NaN. */
PARACONV_API void paraconv_sweep_spectrum(const double *widths, const double *energies,
                                          int32_t count, double *spectrum);

/* ---- Kernels ---- */

typedef struct paraconv_weights {
  const double *values; /* x fastest, lowest index first */
  int64_t size[3];
  int32_t levels; /* 1 or 2: they lie along the grid's first non-flat axes. 0 or 3: along x, y, z */
} paraconv_weights;

/* Reads weights from text such as "1 2; 3 4". Release them with paraconv_weights_free. */
PARACONV_API paraconv_status paraconv_weights_parse(const char *text, int64_t length,
                                                    paraconv_weights *weights,
                                                    paraconv_error *error);
PARACONV_API void paraconv_weights_free(paraconv_weights *weights);

typedef enum paraconv_shape {
  PARACONV_GAUSSIAN = 0,
  PARACONV_BOX = 1,
  PARACONV_LAPLACIAN_OF_GAUSSIAN = 2,
  PARACONV_SPHERE = 3,
  PARACONV_LOW_PASS = 4,
  PARACONV_CUSTOM = 5,
  PARACONV_SPECTRAL_CUTOFF = 6 /* keeps the modes with sum of (k width / pi)^2 <= 1 */
} paraconv_shape;

typedef enum paraconv_units { PARACONV_SAMPLES = 0, PARACONV_WORLD = 1 } paraconv_units;

/* Only the members that `shape` uses are read. */
typedef struct paraconv_kernel_options {
  size_t struct_size;
  paraconv_shape shape;
  paraconv_units units;        /* of sigma, width and derivatives; Custom ignores it */
  double sigma[3];             /* Gaussian, LoG; 0 leaves an axis alone */
  double width[3];             /* Box: length. Sphere: diameter. Low Pass: cutoff wavelength */
  double truncate;             /* radius = int(truncate * sigma + 0.5); 0 means 4 */
  int32_t sigma_from_width;    /* Gaussian, LoG: sigma = width / sqrt(12) */
  int32_t derivative_order[3]; /* Gaussian: 0 to 2 */
  int32_t scale_normalize;     /* multiply each derivative by sigma to its order */
  int32_t normalize;           /* Custom: divide by the sum */
  paraconv_weights weights;    /* Custom; copied */
  int32_t width_is_fwhm;       /* with sigma_from_width: sigma = width / sqrt(8 ln 2) */
  double weights_spacing[3];   /* Custom, signed: where not 0, they are rebinned to the grid's */
  int32_t weights_origin[3];   /* Custom: the centre of n weights is at index n / 2 + this */
  int32_t weights_are_lines;   /* Custom: `values` has a line for each level, end to end, and the
                                  kernel is their product */
} paraconv_kernel_options;

typedef struct paraconv_kernel paraconv_kernel;

PARACONV_API paraconv_status paraconv_kernel_create(const paraconv_kernel_options *options,
                                                    paraconv_kernel **kernel,
                                                    paraconv_error *error);
PARACONV_API void paraconv_kernel_destroy(paraconv_kernel *kernel);

/* ---- Plans ---- */

typedef enum paraconv_centering { PARACONV_POINTS = 0, PARACONV_CELLS = 1 } paraconv_centering;

typedef enum paraconv_boundary {
  PARACONV_REFLECT = 0,             /* c b a | a b c */
  PARACONV_MIRROR = 1,              /* c b | a b c */
  PARACONV_NEAREST = 2,             /* a a | a b c */
  PARACONV_PERIODIC = 3,            /* b c | a b c */
  PARACONV_PERIODIC_SHARED_END = 4, /* b c | a b c a; for cells, as Periodic */
  PARACONV_CONSTANT = 5,            /* boundary_value; its weight is the nearest sample's */
  PARACONV_CROP = 6,                /* the output domain shrinks */
  PARACONV_RENORMALIZE = 7,         /* outside is missing, also where another axis says Constant */
  PARACONV_ANTISYMMETRIC = 8,       /* odd about boundary_value at the end point or cell face */
  PARACONV_EXTRAPOLATE = 9          /* 2a-c 2a-b | a b c, which keeps a linear field */
} paraconv_boundary;

typedef enum paraconv_missing {
  PARACONV_PROPAGATE = 0, /* NaN reaches the kernel's whole box */
  PARACONV_IGNORE = 1,    /* renormalise over valid samples; holes stay NaN */
  PARACONV_FILL = 2       /* the same, and fill the holes */
} paraconv_missing;

typedef enum paraconv_output_type {
  PARACONV_OUTPUT_AUTOMATIC = 0, /* float for float and 8- or 16-bit integers, else double */
  PARACONV_OUTPUT_SAME_AS_INPUT = 1,
  PARACONV_OUTPUT_FLOAT = 2,
  PARACONV_OUTPUT_DOUBLE = 3
} paraconv_output_type;

typedef enum paraconv_operation {
  PARACONV_CONVOLVE = 0,
  PARACONV_SUBFILTER_STRESS = 1 /* of three components; the weight is the density */
} paraconv_operation;

typedef enum paraconv_storage {
  PARACONV_STORAGE_AUTOMATIC = 0,
  PARACONV_STORAGE_GLOBAL = 1,
  PARACONV_STORAGE_CONSTANT = 2, /* weights only */
  PARACONV_STORAGE_TEXTURE = 3
} paraconv_storage;

typedef struct paraconv_plan_options {
  size_t struct_size;
  paraconv_operation operation;

  /* The global grid. An axis of one sample is flat. World units and the energy flux read each
   * non-flat axis's `coordinates`, or its `spacing` where they are NULL. */
  paraconv_centering centering;
  paraconv_box domain;
  double spacing[3];            /* signed */
  const double *coordinates[3]; /* of the points: one more than the domain has cells; copied */
  double direction[9];          /* row-major; column a is grid axis a in the world. 0s: identity */

  paraconv_boundary boundary[3];
  paraconv_missing missing;
  double boundary_value;
  double missing_marker; /* counts as NaN: exactly in integers, else to 1e-6 of its size */
  int32_t use_missing_marker;

  paraconv_type input_type;
  int64_t components; /* 0 means 1 */
  paraconv_output_type output_type;
  int32_t weighted; /* jobs bring `weight`: the result is K(w f) / K(w) */
  paraconv_type weight_type;
  uint32_t blank_bits; /* not 0: jobs bring `blank`; a sample with any of these bits is blanked:
                          it never contributes, and its result is its own input value */

  /* Any of these three that is not 0 selects the GPU's general dense kernel and tunes it. */
  int32_t warps_per_block;
  paraconv_storage weights_storage;
  paraconv_storage input_storage;
  int32_t direct_only; /* no FFT or thinning, so that the bits do not depend on tiles or ranks */

  const char *operation_name; /* as docs/c-api.md lists them; NULL: `operation` */
  const char *const *outputs; /* the names of those that jobs may want, which set the halo */
  int64_t output_count;       /* 0: all */

  double valid_range[2]; /* values outside it, and infinities, count as NaN */
  int32_t use_valid_range;
  int32_t last_component_is_alpha; /* it weights the others, which are 0 where all is clear */

  int32_t difference_order; /* of the strain on a lattice: 2, 4 or 6. 0 means 2 */
  int32_t profile_axis;     /* 1, 2 or 3: a tally for each plane across x, y or z */

  /* Of `derivatives`. Sigmas are in the kernel's units. */
  double integration_sigma[3];        /* smooths the structure tensor */
  double scales[PARACONV_MAX_SCALES]; /* sigmas for the vesselness, in place of the kernel's */
  int32_t scale_count;
  int32_t dark_vessels;
  double frangi_alpha, frangi_beta; /* 0 means 0.5 */
  double frangi_gamma; /* 0 gives no vesselness. The usual one is half the greatest hessian_norm */

  /* Of `deconvolution`. */
  int32_t iterations; /* 0 means 10 */
  int32_t accelerate;
  double total_variation;
} paraconv_plan_options;

typedef struct paraconv_plan paraconv_plan;

/* Touches no device, and does not refer to `kernel` or `options` afterwards. */
PARACONV_API paraconv_status paraconv_plan_create(const paraconv_kernel *kernel,
                                                  const paraconv_plan_options *options,
                                                  paraconv_plan **plan, paraconv_error *error);
PARACONV_API void paraconv_plan_destroy(paraconv_plan *plan);

/* An input or an output of a plan. */
typedef struct paraconv_port {
  const char *name;
  paraconv_type type;
  int64_t components;
} paraconv_port;

typedef struct paraconv_plan_info {
  size_t struct_size;
  paraconv_box output_domain; /* the domain, less what Crop takes */
  int64_t taps[3];
  int64_t halo_below[3]; /* the furthest that an output reaches; independent of the types */
  int64_t halo_above[3];
  paraconv_type result_type; /* also of stress, energy and flux */
  paraconv_type residual_type;
  const paraconv_port *inputs; /* both lists last as long as the plan */
  int64_t input_count;
  const paraconv_port *outputs;
  int64_t output_count;

  /* Of a smoothing kernel, in its units: sqrt(12) times the standard deviation of the taps, which
   * falls short of a Gaussian's where samples are too coarse. On a stretched axis, the least. */
  double effective_width[3];

  int32_t is_global; /* each output reads the whole domain, as under a Spectral Cutoff */
} paraconv_plan_info;

PARACONV_API paraconv_status paraconv_plan_describe(const paraconv_plan *plan,
                                                    paraconv_plan_info *info,
                                                    paraconv_error *error);

#define PARACONV_MAX_SOURCE_BOXES 8

/* The disjoint boxes of the domain that a job's sources must cover to give `box`: the box and its
 * halo, folded back at the edges. More than one only across periodic edges. Takes constant time. */
PARACONV_API paraconv_status paraconv_plan_source_boxes(
    const paraconv_plan *plan, const paraconv_box *box,
    paraconv_box sources[PARACONV_MAX_SOURCE_BOXES], int32_t *count, paraconv_error *error);

/* ---- Contexts ---- */

typedef enum paraconv_device {
  PARACONV_DEVICE_AUTOMATIC = 0, /* the GPU, unless there is none or the domain is too small */
  PARACONV_DEVICE_GPU = 1,
  PARACONV_DEVICE_CPU = 2
} paraconv_device;

/* Where a process stands among those of its host. All zeros: alone, on the first GPU. */
typedef struct paraconv_placement {
  int32_t rank_in_host;
  int32_t ranks_in_host;
  int32_t gpus_per_host;      /* use only the first n visible GPUs; 0: all */
  int32_t gpu_ranks_per_host; /* only the first n ranks use a GPU, the others the CPU; 0: all */
} paraconv_placement;

/* The GPU that a placement gets out of `visible_gpus` (-1: none), and how many ranks share it. */
PARACONV_API paraconv_status paraconv_place(const paraconv_placement *placement,
                                            int32_t visible_gpus, int32_t *gpu, int32_t *sharers,
                                            paraconv_error *error);

/* Starts the CUDA driver. With no usable GPU: count 0, PARACONV_NO_DEVICE and the reason. */
PARACONV_API paraconv_status paraconv_gpu_count(int32_t *count, paraconv_error *error);

typedef struct paraconv_context_options {
  size_t struct_size;
  paraconv_device device;
  int32_t threads;      /* 0: the cores that this process may use */
  int64_t memory_limit; /* bytes for tiles and kept inputs, on either device; 0: a fair share */
  paraconv_placement placement;

  /* What paraconv_place_ranks finds out, and a placement cannot say. 0: as the placement has it. */
  int64_t host_memory; /* this process's part of what the host and its cgroups allow, in bytes */
  int32_t gpu_sharers; /* the processes on this one's GPU */

  /* For a context with several clients, which free their inputs by paraconv_context_keep_only. */
  int32_t keep_old_versions; /* a new version of `data` does not free the copies of others */
  int64_t idle_limit; /* bytes past memory_limit, within a fair share, for other jobs' inputs */
} paraconv_context_options;

typedef struct paraconv_context paraconv_context;

/* `options` may be NULL. CUDA and the threads start with the first job that needs them. */
PARACONV_API paraconv_status paraconv_context_create(const paraconv_context_options *options,
                                                     paraconv_context **context,
                                                     paraconv_error *error);
/* Changes the options, and keeps the buffers and inputs that still fit them. */
PARACONV_API paraconv_status paraconv_context_configure(paraconv_context *context,
                                                        const paraconv_context_options *options,
                                                        paraconv_error *error);
/* Frees every input kept on the device whose version is not listed. */
PARACONV_API paraconv_status paraconv_context_keep_only(paraconv_context *context,
                                                        const uint64_t *versions, int64_t count,
                                                        paraconv_error *error);
PARACONV_API void paraconv_context_destroy(paraconv_context *context);

/* ---- Execution ---- */

/* Called on the executing thread between tiles. Return non-zero to cancel. */
typedef int (*paraconv_progress)(void *user, double fraction);

typedef struct paraconv_input {
  const char *name;
  paraconv_field field;
} paraconv_input;

typedef struct paraconv_output {
  const char *name;
  paraconv_view view;
} paraconv_output;

/* A job brings each of the plan's inputs, and the outputs that it wants: by name in the two lists,
 * or as the members of those names. An output view holds all its components over at least `box`,
 * has the type that the plan's info names, and shares no byte with a source, another output or
 * itself. One whose `data` is NULL is not wanted; `result` always is, unless outputs are listed. */
typedef struct paraconv_job {
  size_t struct_size;
  paraconv_box box; /* what to compute, within the output domain; may be empty */
  paraconv_field input;
  paraconv_field weight; /* one component */
  paraconv_field blank;  /* one component of PARACONV_UINT8 */
  paraconv_view result;
  paraconv_view residual; /* input - unrounded result */
  paraconv_view stress;   /* xx, yy, zz, xy, yz, xz */
  paraconv_view energy;   /* half the stress's trace */
  paraconv_view flux;     /* -stress : strain */
  void *stream;           /* the cudaStream_t that orders device views */
  paraconv_progress progress;
  void *progress_user;
  const paraconv_input *inputs;
  int64_t input_count;
  const paraconv_output *outputs;
  int64_t output_count;
  /* NULL, or for each of `outputs` NULL or the host memory that gets its ranges over `box`. An
   * empty box leaves it alone. Such an output needs no view. */
  paraconv_range *const *ranges;
  /* NULL, or for each of `outputs` NULL or the host memory for its tally over `box`: with a profile
   * axis, one for each of the box's planes. Such an output needs no view. */
  paraconv_tally *const *tallies;
  /* NULL, or host memory for a number for each iteration: the mean size of its change over the mean
   * of the input. A rank with an empty paraconv_plan_share leaves it alone. */
  double *changes;
} paraconv_job;

typedef struct paraconv_report {
  size_t struct_size;
  int32_t gpu; /* its index, or -1 for the CPU */
  int32_t threads;
  int32_t met_missing; /* Propagate carried NaN into the result */
  int32_t saturated;   /* an integer result was clamped */
  int32_t gpu_failed;  /* Automatic lost the GPU and took the CPU; `notes` says why */
  int32_t used_fft;
  int64_t tiles;
  int64_t bytes_uploaded; /* 0 when the whole input was kept on the device */
  int64_t memory_used;    /* bytes of tiles, weights and kept inputs */
  double seconds;
  char device[128]; /* the GPU's name, or the CPU's instruction set */
  char method[128];
  char notes[512]; /* why there is no GPU, and each choice that fell back; may be empty */

  /* Of the input that the job read, with its halo and blanked samples. */
  double input_range[2]; /* of the finite reals that are not missing; reversed if there are none */
  int32_t met_marker;

  int32_t without_slope; /* a valid sample reached too few neighbours to fit a plane: NaN slopes */

  int64_t bytes_sent, bytes_received; /* in a collective call */
  int32_t met_negative;               /* negative input was taken as 0 */
  int32_t lost_moments; /* on a mesh, even the largest variance is too small beside the range */
} paraconv_report;

/* Computes job->box. After a failure the outputs hold nothing of use; the context still works.
 * Returns with the work done, but for one case: if all views are on the device, the result type is
 * not an integer, and `report`, job->ranges and job->tallies are NULL, the work may still be queued
 * on job->stream. */
PARACONV_API paraconv_status paraconv_execute(paraconv_context *context, const paraconv_plan *plan,
                                              const paraconv_job *job, paraconv_report *report,
                                              paraconv_error *error);

#ifdef __cplusplus
}
#endif

#endif
