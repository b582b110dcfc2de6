// exports: java.base/jdk.internal.org.objectweb.asm
package link;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.io.Serializable;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** Links lambdas whose types are random, and often wrong, and prints what each does. */
public class RandomSites {
    static final Class<?>[] TYPES = {boolean.class, byte.class, char.class, short.class, int.class, long.class,
        float.class, double.class, Boolean.class, Byte.class, Character.class, Short.class, Integer.class, Long.class,
        Float.class, Double.class, Object.class, Number.class, Comparable.class, Serializable.class, String.class};
    static final Object[] VALUES = {true, (byte) -1, 'c', (short) -2, 3, 1L << 40, 0.5f, 1e100, "text"};
    static final Random random = new Random(1);
    public static Object result;

    public static void note(Object value) {
        System.out.print(" got " + value + (value == null ? "" : ":" + value.getClass().getSimpleName()));
    }

    static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    static Class<?> anyType() {
        return TYPES[random.nextInt(TYPES.length)];
    }

    /** Mostly a type that the given one converts to, or from. */
    static Class<?> near(Class<?> type) {
        return switch (random.nextInt(8)) {
            case 0, 1 -> anyType();
            case 2 -> boxed(type);
            case 3 -> MethodType.methodType(type).unwrap().returnType();
            case 4 -> Object.class;
            default -> type;
        };
    }

    static Class<?> erased(Class<?> type) {
        return random.nextInt(20) == 0 ? anyType() : type.isPrimitive() || random.nextBoolean() ? type : Object.class;
    }

    static Object valueOf(Class<?> type) {
        List<Object> fitting = new ArrayList<>();
        for (Object value : VALUES)
            if (boxed(type).isInstance(value))
                fitting.add(value);
        return fitting.isEmpty() || !type.isPrimitive() && random.nextInt(8) == 0
                ? null
                : fitting.get(random.nextInt(fitting.size()));
    }

    static Class<?> define(ClassWriter writer) throws Exception {
        return MethodHandles.lookup().defineClass(writer.toByteArray());
    }

    /** Notes its argument, and returns the field "result". */
    static void addTarget(ClassWriter writer, MethodType type) {
        MethodVisitor code = writer.visitMethod(ACC_PRIVATE | ACC_STATIC, "target", type.descriptorString(), null,
                null);
        for (int i = 0, slot = 0; i < type.parameterCount(); slot += Type.getType(type.parameterType(i++)).getSize()) {
            Class<?> parameter = type.parameterType(i);
            code.visitVarInsn(Type.getType(parameter).getOpcode(ILOAD), slot);
            if (parameter.isPrimitive())
                code.visitMethodInsn(INVOKESTATIC, Type.getInternalName(boxed(parameter)), "valueOf",
                        MethodType.methodType(boxed(parameter), parameter).descriptorString(), false);
            code.visitMethodInsn(INVOKESTATIC, "link/RandomSites", "note", "(Ljava/lang/Object;)V", false);
        }
        Class<?> returned = type.returnType();
        if (returned != void.class) {
            code.visitFieldInsn(GETSTATIC, "link/RandomSites", "result", "Ljava/lang/Object;");
            code.visitTypeInsn(CHECKCAST, Type.getInternalName(boxed(returned)));
            if (returned.isPrimitive())
                code.visitMethodInsn(INVOKEVIRTUAL, Type.getInternalName(boxed(returned)), returned + "Value",
                        MethodType.methodType(returned).descriptorString(), false);
        }
        code.visitInsn(Type.getType(returned).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
    }

    static Method makeSite(String name, MethodType site, MethodType erased, MethodType target, MethodType enforced)
            throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
        addTarget(writer, target);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "make", site.descriptorString(), null, null);
        code.visitVarInsn(Type.getType(site.parameterType(0)).getOpcode(ILOAD), 0);
        MethodType bootstrap = MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class,
                MethodType.class, MethodType.class, MethodHandle.class, MethodType.class);
        code.visitInvokeDynamicInsn("call", site.descriptorString(),
                new Handle(H_INVOKESTATIC, "java/lang/invoke/LambdaMetafactory", "metafactory",
                        bootstrap.descriptorString(), false),
                Type.getType(erased.descriptorString()),
                new Handle(H_INVOKESTATIC, name, random.nextInt(40) == 0 ? "missing" : "target",
                target.descriptorString(),
                        false),
                Type.getType(enforced.descriptorString()));
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        return define(writer).getMethod("make", site.parameterType(0));
    }

    static void tryOne(String name) throws Exception {
        Class<?> captured = anyType(), argument = anyType(), returned = random.nextInt(8) == 0 ? void.class : anyType();
        MethodType enforced = MethodType.methodType(returned, argument);
        MethodType erased = MethodType.methodType(erased(returned), erased(argument));
        MethodType target = MethodType.methodType(random.nextInt(20) == 0 ? void.class : near(returned),
                random.nextInt(20) == 0 ? near(captured) : captured, near(argument));
        System.out.print(name + erased + enforced + target);

        ClassWriter writer = new ClassWriter(0);
        boolean serializable = random.nextInt(8) == 0;
        writer.visit(V17, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name + "Face", null, "java/lang/Object",
                serializable ? new String[] {"java/io/Serializable"} : null);
        writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "call", erased.descriptorString(), null, null);
        Class<?> face = define(writer);
        Method make = makeSite(name, MethodType.methodType(face, captured), erased, target, enforced);
        try {
            Object lambda = make.invoke(null, valueOf(captured));
            if (serializable)
                UsualSites.describe(lambda);
            result = valueOf(target.returnType());
            note(face.getMethods()[0].invoke(lambda,
                    valueOf(random.nextInt(4) == 0 ? erased.parameterType(0) : argument)));
        } catch (InvocationTargetException e) {
            System.out.print(" " + e.getCause() + " from " + e.getCause().getCause());
        }
        System.out.println();
    }

    public static void main(String[] arguments) throws Exception {
        for (int number = 0; number < Integer.parseInt(arguments[0]); number++)
            tryOne("link/Site" + number);
    }
}
