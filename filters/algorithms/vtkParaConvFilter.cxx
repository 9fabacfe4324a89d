#include "vtkParaConvFilter.h"

#include "blocks/Failure.h"
#include "pipeline/PipelineKeys.h"
#include "pipeline/Update.h"
#include "pipeline/WholeExtent.h"

#include <vtkCallbackCommand.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkNew.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkVersionMacros.h>

using namespace paraconv;

struct vtkParaConvFilter::Internals {
  vtkSmartPointer<vtkMultiProcessController> Controller;
  Resources Kept;
  Box Announced{};
  bool AskedForPart = false;
};

namespace {

// Before RequestData a bad setting or an unknown grid only means that nothing can be foreseen.
// RequestData then reports it, once for all ranks.
template <class Step>
void Foresee(Step step) {
  try {
    step();
  } catch (const std::exception &) {
    return;
  }
}

paraconv_context_options DeviceOptions(vtkParaConvFilter &filter) {
  const int gpus = filter.GetGPUsPerHost();
  const int gpuRanks = filter.GetGPURanksPerHost();
  paraconv_context_options options{};
  options.device = Enumerated("Device", filter.GetDevice(), PARACONV_DEVICE_CPU);
  if (filter.GetDeviceMemoryLimit() < 0)
    throw Failure("Device Memory Limit is negative. Give MiB, or 0 for a fair share.");
  if (gpus < -1 || gpuRanks < -1)
    throw Failure("GPUs Per Host and GPU Ranks Per Host take a count, or -1 for all.");
  if (gpus == 0 && options.device == PARACONV_DEVICE_GPU)
    throw Failure("Device is GPU, but GPUs Per Host is 0.");
  if (gpus == 0 || gpuRanks == 0)
    options.device = PARACONV_DEVICE_CPU;
  options.memory_limit = int64_t{filter.GetDeviceMemoryLimit()} << 20;
  options.placement.gpus_per_host = std::max(gpus, 0);
  options.placement.gpu_ranks_per_host = std::max(gpuRanks, 0);
  return options;
}

// The executive follows a failure with an error of its own on every rank, which names no cause.
void SwallowNextError(vtkExecutive &executive) {
  const vtkNew<vtkCallbackCommand> once;
  once->SetClientData(once.Get());
  once->SetCallback([](vtkObject *caller, unsigned long, void *command, void *) {
    caller->RemoveObserver(static_cast<vtkCallbackCommand *>(command));
  });
  executive.AddObserver(vtkCommand::ErrorEvent, once);
}

} // namespace

vtkParaConvFilter::vtkParaConvFilter() : State(std::make_unique<Internals>()) {
  this->State->Controller = vtkMultiProcessController::GetGlobalController();
}

vtkParaConvFilter::~vtkParaConvFilter() = default;

void vtkParaConvFilter::PrintSelf(ostream &os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Device: " << this->Device << "\n"
     << indent << "DeviceMemoryLimit: " << this->DeviceMemoryLimit << "\n"
     << indent << "GPUsPerHost: " << this->GPUsPerHost << "\n"
     << indent << "GPURanksPerHost: " << this->GPURanksPerHost << "\n"
     << indent << "DirectOnly: " << this->DirectOnly << "\n"
     << indent << "SpreadOverRanks: " << this->SpreadOverRanks << "\n";
}

void vtkParaConvFilter::SetController(vtkMultiProcessController *controller) {
  if (this->State->Controller == controller)
    return;
  this->State->Controller = controller;
  this->State->Kept.Share = {};
  this->State->Kept.Pieces.Forget();
  this->Modified();
}

vtkMultiProcessController *vtkParaConvFilter::GetController() { return this->State->Controller; }

int vtkParaConvFilter::FillInputPortInformation(int port, vtkInformation *info) {
  // Any other type would have the executive run the filter once for each block.
  info->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject");
  // A script may connect further inputs after it has made the filter; the update asks for them.
  info->Set(vtkAlgorithm::INPUT_IS_OPTIONAL(), port > 0 ? 1 : 0);
  return 1;
}

FilterSpec vtkParaConvFilter::Specify(vtkInformationVector **inputs) {
  FilterSpec spec;
  spec.Options.direct_only = this->DirectOnly;
  spec.Spreads = this->SpreadOverRanks;
  spec.Stated.Add("DirectOnly", this->DirectOnly);
  spec.Stated.Add("SpreadOverRanks", this->SpreadOverRanks);
  this->Describe(inputs, spec);
  return spec;
}

int vtkParaConvFilter::RequestInformation(vtkInformation * /*request*/,
                                          vtkInformationVector **inputs,
                                          vtkInformationVector *outputs) {
  vtkInformation *input = inputs[0]->GetInformationObject(0);
  vtkInformation *output = outputs->GetInformationObject(0);
  Foresee([&] {
    const FilterSpec spec = this->Specify(inputs);
    Foresee([&] { AnnounceScalars(input, output, spec); });
    if (spec.Crops())
      SetWholeExtent(output, OutputDomain(spec, LikelyGeometry(input, spec)));
  });
  this->State->Announced = WholeExtentOf(output);
  PublishWholeExtent(output);
  return 1;
}

int vtkParaConvFilter::RequestUpdateExtent(vtkInformation * /*request*/,
                                           vtkInformationVector **inputs,
                                           vtkInformationVector *outputs) {
  vtkInformation *input = inputs[0]->GetInformationObject(0);
  vtkInformation *output = outputs->GetInformationObject(0);
  const bool collective = IsCollective(output, this->State->Controller);
  const Window window = WindowOf(output, this->State->Announced, collective);

  // Ranks fetch the halo from each other. Only where no rank will hold it is upstream asked for it.
  Box part{};
  if (window.SubExtent || window.Pieces > 1)
    Foresee([&] {
      const FilterSpec spec = this->Specify(inputs);
      const Geometry geometry = ForeseenGeometry(input, spec);
      const bool needsCoordinates = spec.UsesAxes() && !vtkImageData::GetData(input);
      if (!needsCoordinates && !spec.Sweeps() && !spec.ResamplesKernel)
        part = InputFor(spec, geometry, window.WithGhosts(OutputDomain(spec, geometry)));
    });
  this->State->AskedForPart = !IsEmpty(part);
  AskFor(input, part);
  if (!collective)
    AskForOnePiece(input);

  for (int port = 1; port < this->GetNumberOfInputPorts(); port++) {
    vtkInformation *further = inputs[port]->GetInformationObject(0);
    if (!further)
      continue;
    AskFor(further, {});
    further->Set(vtkStreamingDemandDrivenPipeline::UPDATE_NUMBER_OF_GHOST_LEVELS(), 0);
    if (!collective)
      AskForOnePiece(further);
  }
  return 1;
}

void vtkParaConvFilter::Execute(const Ranks &ranks, vtkInformationVector **inputs,
                                vtkInformation *output) {
  vtkInformation *input = inputs[0]->GetInformationObject(0);
  Request request;
  ranks.Together([&] {
    request.Spec = this->Specify(inputs);
    request.Device = DeviceOptions(*this);
    request.WholeExtent = WholeExtentOf(input);
    request.Asked = WindowOf(output, this->State->Announced, ranks.Count() > 1);
    if (this->State->AskedForPart)
      request.Asked.Domain = request.WholeExtent;
    request.Progress = [this](double fraction) {
      this->UpdateProgress(fraction);
      return !this->GetAbortExecute();
    };
  });
  this->Complete(inputs, ranks, request.Spec);
  const bool crops = request.Spec.Crops();

  const Outcome outcome =
      paraconv::Update(ranks, std::move(request), this->State->Kept, vtkDataObject::GetData(input),
                       vtkDataObject::GetData(output));
  if (crops && outcome.OutputDomain)
    CorrectWholeExtent(output, *outcome.OutputDomain);
  if (outcome.Sums)
    ranks.Together([&] { this->Present(*outcome.Sums, vtkDataObject::GetData(output)); });
  if (ranks.Rank() == 0)
    for (const std::string &warning : outcome.Warnings)
      vtkWarningMacro(<< warning);
}

// Where VTK knows aborted outputs, this has the next update run again on every rank.
void vtkParaConvFilter::MarkAborted([[maybe_unused]] bool aborted) {
#if VTK_MAJOR_VERSION * 100 + VTK_MINOR_VERSION > 902 || \
    (VTK_MINOR_VERSION == 2 && VTK_BUILD_VERSION >= 20220823)
  this->SetAbortOutput(aborted);
#endif
}

int vtkParaConvFilter::RequestData(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                   vtkInformationVector *outputs) {
  vtkInformation *output = outputs->GetInformationObject(0);
  vtkMultiProcessController *controller = this->State->Controller;
  const Ranks ranks(IsCollective(output, controller) ? controller : nullptr);
  this->ErrorCode = vtkErrorCode::NoError;
  this->MarkAborted(false);
  // An image keeps its last scalars through the executive's reset, and they could not be recycled.
  vtkDataObject::GetData(output)->Initialize();
  try {
    this->Execute(ranks, inputs, output);
  } catch (const Cancelled &) {
    vtkDataObject::GetData(output)->Initialize();
    this->AbortExecute = 0; // it has been obeyed, and must not stop the next update too
    this->MarkAborted(true);
  } catch (const std::exception &exception) {
    vtkDataObject::GetData(output)->Initialize();
    if (ranks.Rank() == 0)
      vtkErrorMacro(<< MessageOf(exception));
    this->ErrorCode = vtkErrorCode::UserError;
    SwallowNextError(*this->GetExecutive());
  }
  this->State->Kept.Pool.FinishOutput();
  return this->ErrorCode == vtkErrorCode::NoError ? 1 : 0;
}
