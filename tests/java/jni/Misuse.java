package jni;

/** Makes the mistakes in JNI that its arguments name. */
public class Misuse {
    int count;

    native void commit(String mistake, int[] numbers);

    public static void main(String[] args) {
        System.loadLibrary("misuse");
        for (String mistake : args) {
            new Misuse().commit(mistake, new int[3]);
        }
    }
}
