target_sources(aclc_builtins PRIVATE float_operations.c instructions.c integer_operations.c operations.c)

builtin_library(division.cl double.cl exp.cl float.cl half.cl inverse_trig.cl log.cl long.cl native.cl trig.cl)

# What comes from libclc: the rarer functions on float, and the transcendental ones on double.
set(from_libclc _Z8lgamma_rfPi _Z8lgamma_rdPi _Z5atan2dd _Z7atan2pidd _Z3powdd _Z4powrdd _Z4powndi _Z5rootndi)
foreach(name acosh asinh atanh erfc lgamma log1p)
  string(LENGTH ${name} length)
  list(APPEND from_libclc _Z${length}${name}f _Z${length}${name}d)
endforeach()
foreach(name acos acospi asin asinpi atan atanpi cbrt cos cospi erf exp exp10 exp2 expm1 log log10 log2 sin sinh sinpi tan
    tanh tanpi)
  string(LENGTH ${name} length)
  list(APPEND from_libclc _Z${length}${name}d)
endforeach()
builtin_library_from_libclc(libclc ${from_libclc})
