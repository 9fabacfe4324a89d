/**
 * @class vtkParaConvFilter
 * @brief Base of ParaConv's filters: the pipeline passes, the ranks and the choice of device.
 *
 * The input is an image, a rectilinear or a curvilinear grid, or a composite of them. An update
 * that asks each rank of the controller for one piece is collective: halos are exchanged, and an
 * error on one rank ends it on all. The output's field data holds ConvolutionReport, a string for
 * each rank. Settings are checked in the update, and an error leaves the output empty.
 */
#ifndef vtkParaConvFilter_h
#define vtkParaConvFilter_h

#include "ParaConvFiltersModule.h"

#include <vtkPassInputTypeAlgorithm.h>

#include <memory>

class vtkMultiProcessController;

namespace paraconv {
class Ranks;
class Tallies;
struct FilterSpec;
} // namespace paraconv

class PARACONVFILTERS_EXPORT vtkParaConvFilter : public vtkPassInputTypeAlgorithm {
public:
  vtkTypeMacro(vtkParaConvFilter, vtkPassInputTypeAlgorithm);
  void PrintSelf(ostream &os, vtkIndent indent) override;

  /// A paraconv_device.
  vtkSetMacro(Device, int);
  vtkGetMacro(Device, int);

  /// MiB for each rank; 0 takes a fair share of what is free.
  vtkSetMacro(DeviceMemoryLimit, int);
  vtkGetMacro(DeviceMemoryLimit, int);

  /// Use only the first n GPUs of a host; -1: all.
  vtkSetMacro(GPUsPerHost, int);
  vtkGetMacro(GPUsPerHost, int);

  /// Only the first n ranks of a host use a GPU, and the others the CPU; -1: all.
  vtkSetMacro(GPURanksPerHost, int);
  vtkGetMacro(GPURanksPerHost, int);

  /// Never use a method whose bits depend on tiles, blocks or ranks.
  vtkSetMacro(DirectOnly, bool);
  vtkGetMacro(DirectOnly, bool);

  /// Give each rank a piece of a grid that one of them holds whole.
  vtkSetMacro(SpreadOverRanks, bool);
  vtkGetMacro(SpreadOverRanks, bool);

  /// The global controller by default. With nullptr each process works alone.
  void SetController(vtkMultiProcessController *controller);
  vtkMultiProcessController *GetController();

  vtkParaConvFilter(const vtkParaConvFilter &) = delete;
  void operator=(const vtkParaConvFilter &) = delete;

protected:
  vtkParaConvFilter();
  ~vtkParaConvFilter() override;

  /// States the work, from the properties and the inputs' information. Throws on a bad setting.
  virtual void Describe(vtkInformationVector **inputs, paraconv::FilterSpec &spec) = 0;

  /// Adds what only the data of further inputs tells. Collective.
  virtual void Complete(vtkInformationVector ** /*inputs*/, const paraconv::Ranks & /*ranks*/,
                        paraconv::FilterSpec & /*spec*/) {}

  /// Makes a sweep's output of its tallies, which have no widths but on rank 0.
  virtual void Present(const paraconv::Tallies & /*tallies*/, vtkDataObject * /*output*/) {}

  int FillInputPortInformation(int port, vtkInformation *info) override;
  int RequestInformation(vtkInformation *request, vtkInformationVector **inputs,
                         vtkInformationVector *outputs) override;
  int RequestUpdateExtent(vtkInformation *request, vtkInformationVector **inputs,
                          vtkInformationVector *outputs) override;
  int RequestData(vtkInformation *request, vtkInformationVector **inputs,
                  vtkInformationVector *outputs) override;

private:
  paraconv::FilterSpec Specify(vtkInformationVector **inputs);
  void Execute(const paraconv::Ranks &ranks, vtkInformationVector **inputs, vtkInformation *output);
  void MarkAborted(bool aborted);

  int Device = 0;
  int DeviceMemoryLimit = 0;
  int GPUsPerHost = -1;
  int GPURanksPerHost = -1;
  bool DirectOnly = false;
  bool SpreadOverRanks = false;

  struct Internals;
  std::unique_ptr<Internals> State;
};

#endif
