// exports: java.base/jdk.internal.org.objectweb.asm
package classfile;

import static harness.Check.check;
import static harness.Check.contains;
import static harness.Check.equal;
import static harness.Check.thrown;
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** The rules of the type checker, the classes that it loads, and when libverify takes over. */
public class VerifierTest {
    static final String OBJECT = "java/lang/Object";
    static final String LIST = "java/util/AbstractList";

    static byte[] subject(int version, String name, String descriptor, Consumer<MethodVisitor> body) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, ACC_SUPER | ACC_ABSTRACT, "Subject", null, LIST, null);
        writer.visitField(0, "own", "I", null, null);
        MethodVisitor method = writer.visitMethod(name.equals("<init>") ? 0 : ACC_STATIC, name, descriptor, null, null);
        body.accept(method);
        method.visitMaxs(4, 3);
        return writer.toByteArray();
    }

    static void refused(String message, String name, String descriptor, Consumer<MethodVisitor> body) {
        VerifyError error = thrown(VerifyError.class, () -> Subjects.link(subject(61, name, descriptor, body)));
        equal(message, error.getMessage().split("\n")[0]);
        contains(error.getMessage(), "Subject." + name + descriptor + " @");
    }

    static void refused(String message, String descriptor, Consumer<MethodVisitor> body) {
        refused(message, "run", descriptor, body);
    }

    static Consumer<MethodVisitor> code(int... opcodes) {
        return m -> {
            for (int opcode : opcodes) {
                m.visitInsn(opcode);
            }
        };
    }

    static Consumer<MethodVisitor> local(int opcode, int slot) {
        return m -> m.visitVarInsn(opcode, slot);
    }

    static Consumer<MethodVisitor> first() {
        return local(ALOAD, 0);
    }

    static Consumer<MethodVisitor> construct(String type) {
        return m -> m.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
    }

    static void operands() {
        refused("Operand stack underflow", "()V", code(POP, RETURN));
        refused("Operand stack overflow", "()V", code(LCONST_0, DUP2, ICONST_0, RETURN));
        refused("Bad type on operand stack", "()V", code(LCONST_0, ICONST_0, SWAP, RETURN));
        refused("Bad type on operand stack", "()V", code(LCONST_0, ICONST_0, POP2, RETURN));
        refused("Bad type on operand stack", "()V", code(ICONST_0).andThen(m -> {
            m.visitFrame(F_SAME1, 0, null, 1, new Object[] {TOP});
            code(POP, RETURN).accept(m);
        }));
        refused("Bad type on operand stack in iaload", "([B)I", first().andThen(code(ICONST_0, IALOAD, IRETURN)));
        refused("Bad local variable type", "(J)J", code(ICONST_0).andThen(local(ISTORE, 1)).andThen(local(LLOAD, 0)));
        refused("Bad return type", "([I)[Ljava/lang/Object;", first().andThen(code(ARETURN)));
        refused("Bad return type", "([I)Ljava/lang/Runnable;", first().andThen(code(ARETURN)));
        refused("Control flow falls through code end", "()V", code(NOP));
        Subjects.link(subject(61, "run", "([[I)[Ljava/lang/Cloneable;", first().andThen(code(ARETURN))));
    }

    static void construction() {
        Consumer<MethodVisitor> one = first().andThen(code(ICONST_1));
        refused("Constructor must call super() or this() before return", "<init>", "()V", code(RETURN));
        refused("Bad <init> method call", "<init>", "()V", first().andThen(construct(OBJECT)));
        refused("Bad type on operand stack in putfield", "<init>", "()V",
                one.andThen(m -> m.visitFieldInsn(PUTFIELD, "Subject", "modCount", "I")));
        Subjects.link(subject(61, "<init>", "()V", one.andThen(m -> m.visitFieldInsn(PUTFIELD, "Subject", "own", "I"))
                .andThen(first()).andThen(construct(LIST)).andThen(code(RETURN))));
        Consumer<MethodVisitor> create = m -> m.visitTypeInsn(NEW, LIST);
        refused("Call to wrong <init> method", "()V", create.andThen(construct(OBJECT)));
        refused("Bad access to protected <init> method", "()V", create.andThen(construct(LIST)));
        refused("Bad access to protected data in getfield", "(L" + LIST + ";)I",
                first().andThen(m -> m.visitFieldInsn(GETFIELD, LIST, "modCount", "I")));
    }

    /** The store in the middle of the range makes the handler's frame wrong. */
    static void handlers() {
        refused("Stack map does not match the one at exception handler 4", "(I)V", m -> {
            Label start = new Label();
            Label handler = new Label();
            m.visitTryCatchBlock(start, handler, handler, null);
            m.visitLabel(start);
            code(NOP, FCONST_0).andThen(local(FSTORE, 0)).andThen(code(RETURN)).accept(m);
            m.visitLabel(handler);
            m.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
            m.visitInsn(ATHROW);
        });
    }

    static void wholeMessage() {
        byte[] bad = subject(61, "run", "(I)V", m -> {
            Label start = new Label();
            Label end = new Label();
            Label handler = new Label();
            m.visitTryCatchBlock(start, end, handler, null);
            m.visitLabel(start);
            m.visitJumpInsn(GOTO, end);
            m.visitLabel(end);
            m.visitFrame(F_APPEND, 1, new Object[] {LONG}, 0, null);
            m.visitInsn(RETURN);
            m.visitLabel(handler);
            m.visitFrame(F_FULL, 1, new Object[] {INTEGER}, 1, new Object[] {"java/lang/Throwable"});
            m.visitInsn(ATHROW);
        });
        equal("""
                Inconsistent stackmap frames at branch target 3
                Exception Details:
                  Location:
                    Subject.run(I)V @3: return
                  Reason:
                    Type top (current frame, locals[1]) is not assignable to long (stack map, locals[1])
                  Current Frame:
                    bci: @0
                    flags: { }
                    locals: { integer }
                    stack: { }
                  Stackmap Frame:
                    bci: @3
                    flags: { }
                    locals: { integer, long, long_2nd }
                    stack: { }
                  Bytecode:
                    0000000: a700 03b1 bf
                  Exception Handler Table:
                    bci [0, 3] => handler: 4
                  Stackmap Table:
                    append_frame(@3,Long)
                    full_frame(@4,{Integer},{Object[#10]})
                """, thrown(VerifyError.class, () -> Subjects.link(bad)).getMessage().replaceAll(" +\n", "\n"));
    }

    static void versions() {
        Consumer<MethodVisitor> jump = m -> {
            Label next = new Label();
            m.visitJumpInsn(GOTO, next);
            m.visitLabel(next);
            m.visitInsn(RETURN);
        };
        refused("Expecting a stackmap frame at branch target 3", "()V", jump);
        for (int version = 46; version <= 50; version++) {
            Subjects.link(subject(version, "run", "()V", jump));
            byte[] bad = subject(version, "run", "()V", code(POP, RETURN));
            contains(thrown(VerifyError.class, () -> Subjects.link(bad)).getMessage(), "empty stack");
        }
    }

    static void loading() {
        Consumer<MethodVisitor> identity = first().andThen(code(ARETURN));
        for (String result : new String[] {OBJECT, "Absent", "java/lang/Runnable"}) {
            Subjects loader = Subjects.link(subject(61, "run", "(LAbsent;)L" + result + ";", identity));
            check(!loader.requests.contains("Absent"), "loaded a class to return it as " + result);
        }
        byte[] needsClass = subject(61, "run", "(LAbsent;)Ljava/lang/Number;", identity);
        equal("Absent", thrown(NoClassDefFoundError.class, () -> Subjects.link(needsClass)).getMessage());
    }

    public static void main(String[] args) {
        operands();
        construction();
        handlers();
        wholeMessage();
        versions();
        loading();
    }
}
