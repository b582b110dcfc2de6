// modes: int stress
package reflect;

import static harness.Check.check;
import static harness.Check.equal;

import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Set;

/** What a Class says about itself, its members and its neighbours. */
public class ClassTest {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String text() default "none";

        long big() default 1L << 40;

        double real() default 0.5;

        float small() default 1.5f;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Typed {}

    sealed interface Shape permits Circle, Square {}

    record Circle(@Note(text = "r") int radius, @Typed List<String> tags) implements Shape {}

    @Note(text = "class")
    protected static final class Square implements Shape {
        @Note private volatile @Typed List<Integer> sides;

        public <T> @Typed T pick(@Note(big = 7) T one, int... rest) throws java.io.IOException {
            return one;
        }
    }

    public static void main(String[] args) throws Exception {
        modifiers();
        nesting();
        members();
        records();
    }

    static void modifiers() {
        equal("protected static final", Modifier.toString(Square.class.getModifiers()));
        equal("protected abstract final", Modifier.toString(Square[][].class.getModifiers()));
        equal("public abstract final", Modifier.toString(int.class.getModifiers()));
        equal(new Class<?>[] {Cloneable.class, Serializable.class}, int[].class.getInterfaces());
        equal(Object.class, int[].class.getSuperclass());
        check(Shape.class.getSuperclass() == null && int.class.getSuperclass() == null, "no superclass");
        check(Object.class.isAssignableFrom(Shape.class) && !Object.class.isAssignableFrom(int.class), "assignable");
        check(Shape[].class.isInstance(new Square[0]) && !int.class.isInstance(1), "instances");
        Runnable lambda = () -> {};
        check(lambda.getClass().isHidden() && !lambda.getClass().arrayType().isHidden(), "hidden");
    }

    static void nesting() throws Exception {
        class Local {}
        equal(ClassTest.class.getDeclaredMethod("nesting"), Local.class.getEnclosingMethod());
        check(Local.class.getDeclaringClass() == null, "a local class is no member");
        equal("Local", Local.class.getSimpleName());
        equal("", new Object() {}.getClass().getSimpleName());
        equal(ClassTest.class, Square.class.getDeclaringClass());
        equal(Set.of(Note.class, Typed.class, Shape.class, Circle.class, Square.class),
                Set.of(ClassTest.class.getDeclaredClasses()));
        equal(ClassTest.class, Local.class.getNestHost());
        equal(ClassTest.class, Square.class.getNestMembers()[0]);
        equal(8, Square.class.getNestMembers().length);
        equal(new Class<?>[] {Circle.class, Square.class}, Shape.class.getPermittedSubclasses());
        check(Square.class.getPermittedSubclasses() == null, "not sealed");
    }

    static void members() throws Exception {
        Note note = Square.class.getAnnotation(Note.class);
        equal(List.of("class", 1L << 40, 0.5, 1.5f), List.of(note.text(), note.big(), note.real(), note.small()));
        var sides = Square.class.getDeclaredField("sides");
        equal("private volatile java.util.List<java.lang.Integer> reflect.ClassTest$Square.sides",
                sides.toGenericString());
        check(sides.getAnnotatedType().isAnnotationPresent(Typed.class), "a field's type annotation");
        Method pick = Square.class.getDeclaredMethods()[0];
        equal("public <T> T reflect.ClassTest$Square.pick(T,int...) throws java.io.IOException", pick.toGenericString());
        equal(7, pick.getParameters()[0].getAnnotation(Note.class).big());
        check(pick.getAnnotatedReturnType().isAnnotationPresent(Typed.class), "a result's type annotation");
        equal(0, Square.class.getFields().length + int[].class.getDeclaredMethods().length);
    }

    static void records() throws Exception {
        check(Circle.class.isRecord() && !Square.class.isRecord() && !Record.class.isRecord(), "records");
        RecordComponent[] components = Circle.class.getRecordComponents();
        equal("r", components[0].getAnnotation(Note.class).text());
        equal(3, components[0].getAccessor().invoke(new Circle(3, null)));
        equal("java.util.List<java.lang.String>", components[1].getGenericType().getTypeName());
        check(components[1].getAnnotatedType().isAnnotationPresent(Typed.class), "a component's type annotation");
        equal("tags", Circle.class.getDeclaredConstructors()[0].getParameters()[1].getName());
        var radius = Circle.class.getDeclaredField("radius");
        radius.setAccessible(true);
        harness.Check.thrown(IllegalAccessException.class, () -> radius.setInt(new Circle(1, null), 2));
    }
}
