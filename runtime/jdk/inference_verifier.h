/* runtime/jdk/inference_verifier.h: the JDK's libverify, for class files without stack maps. */
#pragma once

/* Sets class_verify_by_inference. The library is loaded when a class first needs it. */
void inference_verifier_install(void);
