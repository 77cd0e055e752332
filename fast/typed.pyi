# Only other Cython modules can call this one.
