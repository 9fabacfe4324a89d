/* Checks of a plan's options that need no kernel. */
#include "base/box.h"
#include "base/status.h"
#include "engine/plan.h"
#include "engine/shorthand.h"

#include <inttypes.h>

paraconv_status pc_check_box(const paraconv_box *box, const char *name, paraconv_error *error) {
  for (int axis = 0; axis < 3; axis++)
    if (pc_min(box->begin[axis], box->end[axis]) < -PARACONV_MAX_INDEX ||
        pc_max(box->begin[axis], box->end[axis]) > PARACONV_MAX_INDEX)
      return PC_FAIL(error, PARACONV_LIMIT,
                     "The %s runs from %" PRId64 " to %" PRId64 " along %c: the limit is 2^48.",
                     name, box->begin[axis], box->end[axis], 'x' + axis);
  return PARACONV_OK;
}

static paraconv_status check_enumerations(const paraconv_plan_options *options,
                                          paraconv_error *error) {
  /* To a program whose header lacks a rule, its number stays unknown. */
  const unsigned last_boundary =
      pc_is_first_release(options) ? PARACONV_ANTISYMMETRIC : PARACONV_EXTRAPOLATE;
  const struct {
    const char *name;
    unsigned value, last;
  } all[] = {
      {"centering", options->centering, PARACONV_CELLS},
      {"boundary along x", options->boundary[0], last_boundary},
      {"boundary along y", options->boundary[1], last_boundary},
      {"boundary along z", options->boundary[2], last_boundary},
      {"mode for missing values", options->missing, PARACONV_FILL},
      {"profile axis", options->profile_axis, 3},
      {"input type", options->input_type, PARACONV_UINT64},
      {"weight type", options->weight_type, PARACONV_UINT64},
      {"output type", options->output_type, PARACONV_OUTPUT_DOUBLE},
      {"storage for weights", options->weights_storage, PARACONV_STORAGE_TEXTURE},
      {"storage for input", options->input_storage, PARACONV_STORAGE_TEXTURE},
  };
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (all[i].value > all[i].last)
      return PC_FAIL(error, PARACONV_INVALID, "Unknown %s: %d.", all[i].name, (int)all[i].value);
  if (options->input_storage == PARACONV_STORAGE_CONSTANT)
    return PC_FAIL(error, PARACONV_INVALID, "Constant storage is for weights, not for the input.");
  if (options->warps_per_block < 0)
    return PC_FAIL(error, PARACONV_INVALID, "Warps per block is %d: it must not be negative.",
                   options->warps_per_block);
  return PARACONV_OK;
}

static paraconv_status check_size(const paraconv_plan_options *options, paraconv_error *error) {
  PC_TRY(pc_check_box(&options->domain, "domain", error));
  if (pc_box_empty(&options->domain))
    return PC_FAIL(error, PARACONV_INVALID, "The domain is empty.");
  if (options->components < 0)
    return PC_FAIL(error, PARACONV_INVALID, "The number of components is negative.");
  if (options->components > PARACONV_MAX_COMPONENTS)
    return PC_FAIL(error, PARACONV_LIMIT, "The field has %" PRId64 " components: the limit is %d.",
                   options->components, PARACONV_MAX_COMPONENTS);
  double values = (double)options->components;
  for (int axis = 0; axis < 3; axis++)
    values *= (double)pc_box_size(&options->domain, axis);
  if (values > (double)PARACONV_MAX_INDEX)
    return PC_FAIL(error, PARACONV_LIMIT, "The field has %.3g values: the limit is 2^48.", values);
  return PARACONV_OK;
}

paraconv_status pc_check_plan_options(paraconv_plan_options *options, paraconv_error *error) {
  if (options->components == 0)
    options->components = 1;
  if (options->difference_order == 0)
    options->difference_order = 2;
  if (options->difference_order < 2 || options->difference_order > 6 ||
      options->difference_order % 2)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The order of the differences is %d: it must be 2, 4 or 6.",
                   options->difference_order);
  if (!options->weighted)
    options->weight_type = PARACONV_FLOAT32;
  if (!options->operation_name)
    options->operation_name = pc_name_of_operation(options->operation);
  if (!options->operation_name)
    return PC_FAIL(error, PARACONV_INVALID, "Unknown operation: %d.", (int)options->operation);
  if (options->output_count < 0 || (options->output_count > 0 && !options->outputs))
    return PC_FAIL(error, PARACONV_INVALID,
                   "The plan's list of outputs is NULL, or its count negative.");
  PC_TRY(check_enumerations(options, error));
  PC_TRY(check_size(options, error));
  if (!isfinite(options->boundary_value))
    return PC_FAIL(error, PARACONV_INVALID, "The boundary value is %g: it must be finite.",
                   options->boundary_value);
  if (options->use_missing_marker && !isfinite(options->missing_marker))
    return PC_FAIL(error, PARACONV_INVALID, "The missing marker is %g: it must be finite.",
                   options->missing_marker);
  if (options->use_valid_range && !(options->valid_range[0] <= options->valid_range[1]))
    return PC_FAIL(error, PARACONV_INVALID,
                   "The valid range is %g to %g: its least value must come first.",
                   options->valid_range[0], options->valid_range[1]);
  return PARACONV_OK;
}
