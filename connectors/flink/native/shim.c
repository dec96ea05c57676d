#include "core.h"

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* machine, void* reserved) {
    (void)reserved;
    return s2s_flink_register(machine);
}
