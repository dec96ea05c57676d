#pragma once

#include <jni.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Binds the methods of s2s.flink.Native, in the class loader that is loading the shim. Returns as JNI_OnLoad does. */
jint s2s_flink_register(JavaVM* machine);

#ifdef __cplusplus
}
#endif
