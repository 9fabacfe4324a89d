<?xml version="1.0" ?>
<!-- The panel shows just what the chosen kernel and boundary need, and each choice applies. -->
<!DOCTYPE pqevents [
  <!ENTITY menu "pqClientMainWindow/menubar">
  <!ENTITY apply "pqClientMainWindow/propertiesDock/propertiesPanel/Accept">
  <!ENTITY panel "pqClientMainWindow/propertiesDock/propertiesPanel/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel">
]>
<pqevents>
  <pqevent object="&menu;" command="activate" arguments="menuSources"/>
  <pqevent object="&menu;/menuSources/Alphabetical" command="activate" arguments="RTAnalyticSource"/>
  <pqevent object="&apply;" command="activate" arguments=""/>
  <pqevent object="&menu;" command="activate" arguments="menuFilters"/>
  <pqevent object="&menu;/menuFilters/Convolution" command="activate" arguments="Convolution"/>
  <pqcheck object="&panel;/Sigma" property="visible" arguments="true"/>
  <pqcheck object="&panel;/Width" property="visible" arguments="false"/>
  <pqcheck object="&panel;/DerivativeOrder" property="visible" arguments="true"/>
  <pqcheck object="&panel;/KernelWeights" property="visible" arguments="false"/>
  <pqcheck object="&panel;/BoundaryValue" property="visible" arguments="false"/>
  <pqevent object="&apply;" command="activate" arguments=""/>

  <pqevent object="&panel;/Kernel/ComboBox" command="activated" arguments="Box"/>
  <pqcheck object="&panel;/Sigma" property="visible" arguments="false"/>
  <pqcheck object="&panel;/Width" property="visible" arguments="true"/>
  <pqcheck object="&panel;/DerivativeOrder" property="visible" arguments="false"/>
  <pqcheck object="&panel;/KernelWeights" property="visible" arguments="false"/>
  <pqevent object="&apply;" command="activate" arguments=""/>

  <pqevent object="&panel;/Kernel/ComboBox" command="activated" arguments="Custom"/>
  <pqcheck object="&panel;/Sigma" property="visible" arguments="false"/>
  <pqcheck object="&panel;/Width" property="visible" arguments="false"/>
  <pqcheck object="&panel;/DerivativeOrder" property="visible" arguments="false"/>
  <pqcheck object="&panel;/KernelWeights" property="visible" arguments="true"/>
  <pqevent object="&apply;" command="activate" arguments=""/>

  <pqevent object="&panel;/Kernel/ComboBox" command="activated" arguments="Laplacian of Gaussian"/>
  <pqcheck object="&panel;/Sigma" property="visible" arguments="true"/>
  <pqcheck object="&panel;/Width" property="visible" arguments="false"/>
  <pqcheck object="&panel;/DerivativeOrder" property="visible" arguments="false"/>
  <pqcheck object="&panel;/KernelWeights" property="visible" arguments="false"/>
  <pqevent object="&apply;" command="activate" arguments=""/>

  <pqevent object="&panel;/GaussianSize/ComboBox" command="activated" arguments="Width"/>
  <pqcheck object="&panel;/Sigma" property="visible" arguments="false"/>
  <pqcheck object="&panel;/Width" property="visible" arguments="true"/>
  <pqevent object="&apply;" command="activate" arguments=""/>

  <pqevent object="&panel;/BoundaryY/ComboBox" command="activated" arguments="Constant"/>
  <pqcheck object="&panel;/BoundaryValue" property="visible" arguments="true"/>
  <pqevent object="&apply;" command="activate" arguments=""/>
</pqevents>
