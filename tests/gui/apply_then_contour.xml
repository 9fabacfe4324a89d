<?xml version="1.0" ?>
<!-- Applies Convolution from its menu; a Contour after it must pick the result. -->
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
  <pqevent object="&panel;/Sigma/DoubleLineEdit0" command="set_string" arguments="2"/>
  <pqevent object="&apply;" command="activate" arguments=""/>
  <pqevent object="&menu;" command="activate" arguments="menuFilters"/>
  <pqevent object="&menu;/menuFilters/Alphabetical" command="activate" arguments="Contour"/>
  <pqcheck object="&panel;/SelectInputScalars/ComboBox" property="currentText" arguments="RTData_filtered"/>
  <pqevent object="&apply;" command="activate" arguments=""/>
</pqevents>
