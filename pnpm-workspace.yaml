packages:
  - packages/*
  - packages/compat/*
  - apps/*
  - bench
  - demo
  - test

# No dependency's install script runs: onnxruntime-node's would download CUDA libraries from outside npm.
onlyBuiltDependencies: []
strictDepBuilds: false
confirmModulesPurge: false
updateNotifier: false

# The built package looks for its optional peers from the root. They are declared in `test`, since
# npm installs the root's dev dependencies whenever someone installs from git.
publicHoistPattern:
  - onnxruntime-node
  - webgpu
