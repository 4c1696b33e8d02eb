aclc_component(interface SOURCES image.c scalar.c signature.c USES aclc_support)
