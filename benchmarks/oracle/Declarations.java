// Prints the declarations of the Java files that are named after a class path, as rows of `Declaration`, in JSON.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeMirror;
import javax.tools.ToolProvider;

public class Declarations extends TreePathScanner<Void, List<String>> {
  private final JavacTask task;
  private final Trees trees;
  private final List<String> rows = new ArrayList<>();
  private String text;

  Declarations(JavacTask task) {
    this.task = task;
    this.trees = Trees.instance(task);
  }

  public static void main(String[] arguments) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var paths = Arrays.copyOfRange(arguments, 1, arguments.length);
    var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjects(paths);
    var options = List.of("-proc:none", "-encoding", "UTF-8", "-cp", arguments[0]);
    var task = (JavacTask) compiler.getTask(null, null, message -> {}, options, null, files);
    var reader = new Declarations(task);
    var units = task.parse();
    task.analyze();
    for (var unit : units) {
      reader.text = unit.getSourceFile().getCharContent(true).toString();
      reader.scan(unit, List.of());
    }
    System.out.println(reader.rows);
  }

  @Override
  public Void visitClass(ClassTree node, List<String> outer) {
    return super.visitClass(node, add("class", node.getSimpleName(), node.getModifiers(), outer, false));
  }

  @Override
  public Void visitMethod(MethodTree node, List<String> outer) {
    var method = (ExecutableElement) trees.getElement(getCurrentPath());
    var isForeign = overridesForeign(method, method.getEnclosingElement().asType());
    return super.visitMethod(node, add("method", node.getName(), node.getReturnType(), outer, isForeign));
  }

  @Override
  public Void visitVariable(VariableTree node, List<String> outer) {
    var variable = trees.getElement(getCurrentPath());
    var kind = switch (variable.getKind()) {
      case FIELD, ENUM_CONSTANT -> variable.getModifiers().contains(Modifier.STATIC) ? "constant" : "attribute";
      case PARAMETER -> "parameter";
      default -> "local";
    };
    add(kind, node.getName(), node.getType(), outer, node.getName().contentEquals("serialVersionUID"));
    return super.visitVariable(node, outer);
  }

  private boolean overridesForeign(ExecutableElement method, TypeMirror type) {
    for (var base : task.getTypes().directSupertypes(type)) {
      var owner = task.getTypes().asElement(base);
      for (var member : trees.getPath(owner) == null ? owner.getEnclosedElements() : List.<Element>of()) {
        if (member instanceof ExecutableElement other
            && task.getElements().overrides(method, other, (TypeElement) method.getEnclosingElement())) {
          return true;
        }
      }
      if (overridesForeign(method, base)) {
        return true;
      }
    }
    return false;
  }

  /** The name is the first such word after `before`. What the compiler has added has no end, and gets no row. */
  private List<String> add(String kind, Name name, Tree before, List<String> outer, boolean isForeign) {
    var unit = getCurrentPath().getCompilationUnit();
    var node = getCurrentPath().getLeaf();
    var positions = trees.getSourcePositions();
    var names = new ArrayList<>(outer);
    names.add(name.toString());
    int start = (int) Math.max(positions.getStartPosition(unit, node), positions.getEndPosition(unit, before));
    int end = (int) positions.getEndPosition(unit, node);
    var word = Pattern.compile("\\b" + Pattern.quote(name.toString()) + "\\b").matcher(text);
    if (name.toString().matches("\\w+") && 0 <= start && start < end && word.region(start, end).find()) {
      var path = unit.getSourceFile().getName();
      var line = unit.getLineMap().getLineNumber(word.start());
      var column = word.start() - text.lastIndexOf('\n', word.start());
      var quoted = names.stream().collect(Collectors.joining("\",\"", "[\"", "\"]"));
      rows.add("[\"%s\",\"%s\",%d,%d,%s,%b]".formatted(kind, path, line, column, quoted, isForeign));
    }
    return names;
  }
}
