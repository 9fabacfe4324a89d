// Starts a filter that is made in the GUI on a mesh in World units, at about the mesh's spacing.
// Scripts keep the defaults of the XML.
#ifndef pqParaConvMeshDefaults_h
#define pqParaConvMeshDefaults_h

#include <QObject>

class pqParaConvMeshDefaults : public QObject {
  Q_OBJECT

public:
  explicit pqParaConvMeshDefaults(QObject *parent = nullptr) : QObject(parent) {}
  void onStartup();
  void onShutdown() {}
};

#endif
