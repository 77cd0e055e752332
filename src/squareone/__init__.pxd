# So that `cimport squareone` also finds it through sys.path.
include "include/squareone.pxd"
