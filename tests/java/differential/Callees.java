package differential;

import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import jdk.internal.org.objectweb.asm.Type;

/** The static methods outside a program that it may call. */
final class Callees {
    static final int IDIOM_COST = 30;
    static final List<Program.Method> ARITHMETIC = Stream.of("Math.min(II)I", "Math.max(II)I", "Math.abs(I)I",
            "Math.min(JJ)J", "Math.max(JJ)J", "Math.abs(J)J", "Math.min(FF)F", "Math.max(FF)F", "Math.abs(F)F",
            "Math.min(DD)D", "Math.max(DD)D", "Math.abs(D)D", "Math.sqrt(D)D", "Math.floor(D)D", "Math.ceil(D)D",
            "Math.rint(D)D", "Math.round(F)I", "Math.round(D)J", "Math.multiplyHigh(JJ)J", "Math.signum(F)F",
            "Math.fma(DDD)D", "Math.fma(FFF)F", "Integer.bitCount(I)I", "Integer.numberOfLeadingZeros(I)I",
            "Integer.numberOfTrailingZeros(I)I", "Integer.reverseBytes(I)I", "Integer.rotateLeft(II)I",
            "Integer.compareUnsigned(II)I", "Integer.compare(II)I", "Integer.toUnsignedLong(I)J", "Long.bitCount(J)I",
            "Long.reverseBytes(J)J", "Long.numberOfLeadingZeros(J)I", "Long.numberOfTrailingZeros(J)I",
            "Long.rotateRight(JI)J", "Long.compareUnsigned(JJ)I", "Float.floatToIntBits(F)I", "Float.compare(FF)I",
            "Double.doubleToLongBits(D)J", "Double.isNaN(D)Z")
            .map(text -> text.split("\\.|(?=\\()"))
            .map(parts -> new Program.Method("java/lang/" + parts[0], parts[1], parts[2], 4)).toList();
    static final Program.Method MEDDLE = new Program.Method(Program.WORLD, "meddle",
            "(L" + Program.BASE + ";)L" + Program.BASE + ";", 10);

    /** Sorted, since reflection's order is not specified. */
    private static final List<Program.Method> IDIOMS = Stream
            .of(Library.class, ArrayIdioms.class, ObjectIdioms.class, Lambdas.class)
            .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
            .filter(method -> Modifier.isPublic(method.getModifiers()))
            .map(method -> new Program.Method(Type.getInternalName(method.getDeclaringClass()), method.getName(),
                    Type.getMethodDescriptor(method), IDIOM_COST))
            .sorted(Comparator.comparing(method -> method.name() + method.descriptor())).toList();

    private static boolean startsWith(Program.Method method, char type) {
        Type[] parameters = Type.getArgumentTypes(method.descriptor());
        return parameters.length > 0 && Program.letter(parameters[0].getDescriptor()) == type;
    }

    static List<Program.Method> giving(String types) {
        return IDIOMS.stream().filter(method -> types.indexOf(method.result()) >= 0).toList();
    }

    /** Those that make a value of this type from scratch. */
    static List<Program.Method> making(char type) {
        return IDIOMS.stream().filter(method -> method.result() == type && !startsWith(method, type)).toList();
    }

    /** Those that make one from another, which is their first argument. */
    static List<Program.Method> updating(char type) {
        return IDIOMS.stream().filter(method -> method.result() == type && startsWith(method, type)).toList();
    }

    static Program.Method digest(char type) {
        return IDIOMS.stream().filter(method -> method.name().equals("digest") && startsWith(method, type))
                .findFirst().orElseThrow();
    }
}
