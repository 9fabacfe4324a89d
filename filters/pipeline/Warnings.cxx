#include "pipeline/Warnings.h"

#include <cmath>

namespace paraconv {
namespace {

// By which a Gaussian's taps may miss its width.
constexpr double WidthTolerance = 0.1;
// And by which a kernel image's spacing may differ from the grid's.
constexpr double SpacingTolerance = 0.01;

bool Reads(const Task &task, const std::string &name) {
  return std::count(task.Inputs.begin(), task.Inputs.end(), name) > 0;
}

void WarnOfKernelImage(const FilterSpec &spec, const Box &domain, const paraconv_plan_info &plan,
                       Report &report) {
  std::string lost, lacking;
  bool shared = false, reaches = false;
  for (int axis = 0; axis < 3; axis++) {
    const bool spans = spec.KernelSpans[axis], wide = Size(domain, axis) > 1;
    if (spans != wide)
      (spans ? lost : lacking) = "xyz"[axis];
    shared |= spans && wide;
    reaches |= plan.halo_below[axis] || plan.halo_above[axis];
  }
  if (!lost.empty() && !lacking.empty())
    report.Warn("The kernel image extends along " + lost +
                ", where the input is flat, and not along " + lacking +
                ", so it does nothing along either. Give it the input's axes.");
  else if (spec.ResamplesKernel && shared && !reaches)
    report.Warn("The whole kernel image lies within one of the input's samples, so it does not "
                "blur. Check that both have the same units, or switch Resample Kernel off.");
}

} // namespace

void WarnOfTasks(const FilterSpec &spec, const std::vector<Block> &blocks, Report &report) {
  if (spec.Tasks.empty())
    report.Warn("No array is selected that can be filtered.");
  std::set<std::pair<paraconv_centering, std::string>> present;
  for (const Block &block : blocks)
    for (const ArrayInfo &array : block.Arrays)
      if (spec.Passes(array.Centering, array.Name))
        present.emplace(array.Centering, array.Name);
  std::string replaced;
  for (const Task &task : spec.Tasks) {
    if (!task.Weight.empty() && Reads(task, task.Weight))
      report.Warn("The weight array " + Quoted(task.Weight) +
                  " is among the filtered arrays, so it is weighted by itself: K(w w) / K(w). For "
                  "K(w), deselect it here and filter it without a Weight Array.");
    for (const Output &output : task.Outputs)
      if (!spec.Sweeps() && present.count({task.Centering, output.Name}) &&
          !Reads(task, output.Name))
        replaced += (replaced.empty() ? "" : ", ") + Quoted(output.Name);
  }
  if (!replaced.empty())
    report.Warn("A result replaces the input's " + replaced +
                ". To keep both, change Result Suffix here or upstream. To filter a result again, "
                "select it and not the array that it came from.");
}

void WarnOfKernel(const FilterSpec &spec, const Box &domain, const paraconv_plan_info &plan,
                  Report &report) {
  if (Volume(domain) == 1) {
    report.Warn("The grid has one sample, so there is nothing to filter. Check the reader's "
                "settings: for NetCDF, set Dimensions to those of the field.");
    return;
  }
  WarnOfKernelImage(spec, domain, plan, report);
  const bool smooths = spec.Differentiates == std::array<bool, 3>{};
  std::string missed;
  for (int axis = 0; axis < 3; axis++) {
    const std::string name(1, "xyz"[axis]);
    if (spec.Differentiates[axis] && Size(domain, axis) == 1)
      report.Warn("The grid is flat along " + name +
                  ", so the derivative along it is 0. Set Derivative Order along another axis.");
    const double share = plan.effective_width[axis] / spec.GaussianWidth[axis];
    if (smooths && spec.GaussianWidth[axis] > 0 && Size(domain, axis) > 1 &&
        std::abs(share - 1) > WidthTolerance)
      missed += (missed.empty() ? "" : " and ") + Text(std::round(100 * share)) + "% along " + name;
  }
  if (!missed.empty())
    report.Warn(
        "The Gaussian's effective width is " + missed +
        " of the one asked for: the samples are too coarse for it, or Truncate cuts it "
        "short. Set " +
        (spec.Sweeps()
             ? "Widths to 1.7 of the longest steps or more"
             : "Sigma to half a sample or more (Width to 1.7), or to 0 to leave an axis alone") +
        ", and Truncate to 2 or more.");
}

void WarnOfSpacing(const FilterSpec &spec, const Geometry &grid, Report &report) {
  std::string differs;
  for (int axis = 0; axis < 3; axis++) {
    const double own = spec.KernelSpacing[axis],
                 step = MeanStep(grid.Coordinates[axis], grid.Spacing[axis]);
    if (own != 0 && Size(grid.Domain, axis) > 1 && !(std::abs(own / step - 1) <= SpacingTolerance))
      differs += (differs.empty() ? "" : " and ") + Text(own) + " against " + Text(step) +
                 " along " + "xyz"[axis];
  }
  if (!differs.empty())
    report.Warn("The kernel image's spacing is not the input's: " + differs +
                ". Each of its samples still counts as one of the input's. Switch Resample Kernel "
                "on, or give both the same spacing.");
}

void WarnOfJob(const FilterSpec &spec, const Task &task, const paraconv_report &job,
               Report &report) {
  if (job.met_missing && spec.IsGlobal)
    throw Failure(
        "The input has missing (NaN) or infinite values, which Spectral Cutoff would "
        "spread over the whole grid. It takes no mask: fill them first, or choose Low Pass.");
  if (job.met_missing && spec.Options.missing == PARACONV_PROPAGATE)
    report.Warn("The input has missing values (NaN), which spread over the kernel's box. To filter "
                "around them, set Missing Values to Ignore or Fill.");
  else if (job.met_missing && spec.GridKernel.empty())
    report.Warn("The input has infinite values, which spread as NaN. To leave them out, switch Use "
                "Valid Range on.");
  else if (job.met_missing)
    report.Warn(
        "Missing values (NaN) spread over the kernel's box in spite of Missing Values: a kernel "
        "with negative weights, such as a derivative, cannot leave samples out. Fill the holes "
        "first, with a smoothing Convolution and Missing Values set to Fill.");
  const auto sloped =
      std::find_if(task.Outputs.begin(), task.Outputs.end() - 1,
                   [](const Output &output) { return !output.WithoutAxes.empty(); });
  if (job.without_slope)
    report.Warn("The kernel reaches no neighbour of some samples along some direction, so their "
                "gradient and " +
                Quoted(sloped->Name) +
                (spec.Sweeps() ? " are left out of the means." : " are NaN.") + " Widen it.");
  if (job.lost_moments)
    report.Warn(
        "The second moments are too small beside the array's range to be exact on a mesh. Where "
        "regions lie on very different offsets, extract each and filter it alone; else widen "
        "the kernel.");
  if (job.met_negative)
    report.Warn("The negative values of " + Quoted(task.Inputs.front()) +
                " are taken as 0. If they are more than noise, add an offset first.");
  if (job.saturated)
    report.Warn("Values of " + Quoted(task.Outputs.front().Name) +
                " saturated at the limits of its integer type. Output Type Automatic keeps them.");
  if (job.gpu_failed)
    report.Warn(std::string("The GPU failed, so the CPU was used. ") + job.notes);
}

} // namespace paraconv
