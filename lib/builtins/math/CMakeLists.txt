target_sources(aclc_builtins PRIVATE float_operations.c instructions.c integer_operations.c operations.c)

builtin_library(division.cl double.cl double_exp_log.cl double_trig.cl exp.cl float.cl half.cl inverse_trig.cl libclc.cl
  log.cl long.cl native.cl trig.cl)

# libclc supplies the rarer functions on float, and most transcendental ones on double: some as they are, and some for
# libclc.cl to mend.
builtin_library_from_libclc(libclc_sound ""
  _Z5acoshf _Z5asinhf _Z5atanhf _Z5log1pf
  _Z4acosd _Z5acoshd _Z6acospid _Z5asinhd _Z5atan2dd _Z7atan2pidd _Z5atanhd _Z4cbrtd _Z4erfcd _Z5log1pd
  _Z4powndi _Z5rootndi _Z4sinhd _Z4tanhd)
builtin_library_from_libclc(libclc_mended __libclc
  _Z8lgamma_rfPi
  _Z4asind _Z6asinpid _Z4atand _Z6atanpid _Z5cospid _Z3erfd _Z5expm1d _Z8lgamma_rdPi _Z3powdd _Z4powrdd
  _Z5sinpid)
