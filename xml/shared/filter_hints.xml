<!-- The menu, and the first display. -->
<ShowInMenu category="Convolution"/>
<InitializationHelper class="vtkParaConvDisplayDefaults"/>
