// Takes the mean of three of [0, 0, 9, 0, 0] through the VTK filter, with no ParaView.
#include <paraconv.h>
#include <vtkParaConvConvolution.h>

#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <cmath>
#include <cstdlib>

int main() {
  vtkNew<vtkFloatArray> values;
  values->SetName("f");
  for (const float value : {0.F, 0.F, 9.F, 0.F, 0.F})
    values->InsertNextValue(value);
  vtkNew<vtkImageData> image;
  image->SetDimensions(5, 1, 1);
  image->GetPointData()->AddArray(values);

  vtkNew<vtkParaConvConvolution> filter;
  filter->SetInputData(image);
  filter->AddPointDataArray("f");
  filter->SetKernel(PARACONV_BOX);
  filter->Update();

  vtkDataArray *result = filter->GetImageDataOutput()->GetPointData()->GetArray("f_filtered");
  const double expected[] = {0, 3, 3, 3, 0};
  for (int i = 0; i < 5; i++)
    if (!result || !(std::fabs(result->GetTuple1(i) - expected[i]) < 1e-5))
      return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
