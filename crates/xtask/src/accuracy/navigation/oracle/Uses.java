import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeParameterTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.type.TypeKind;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Prints each use of a name in the files that its argument lists, and then where javac says that
 * the symbol is declared. Each position is a path, a line and a column, with tabs between them.
 */
public final class Uses {
  private static final String OUTSIDE = "/\t1\t1";

  private final Trees trees;
  private final Map<Element, String> declarations = new HashMap<>();
  private final Map<CompilationUnitTree, String> texts = new HashMap<>();
  private final StringBuilder output = new StringBuilder();

  private Uses(Trees trees) {
    this.trees = trees;
  }

  public static void main(String[] arguments) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files =
        compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    // A library that is missing makes errors, after which the rest must still be checked.
    List<String> options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");
    var sources = files.getJavaFileObjectsFromStrings(Files.readAllLines(Path.of(arguments[0])));
    JavacTask task = (JavacTask) compiler.getTask(null, files, error -> {}, options, null, sources);
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.analyze();
    Uses uses = new Uses(Trees.instance(task));
    visitAll(units, uses::declare);
    visitAll(units, uses::use);
    System.out.print(uses.output);
  }

  private static void visitAll(
      Iterable<? extends CompilationUnitTree> units, Consumer<TreePath> visit) {
    for (CompilationUnitTree unit : units) {
      new TreePathScanner<Void, Void>() {
        @Override
        public Void scan(Tree tree, Void unused) {
          if (tree != null) {
            visit.accept(new TreePath(getCurrentPath(), tree));
          }
          return super.scan(tree, unused);
        }
      }.scan(new TreePath(unit), null);
    }
  }

  private void declare(TreePath path) {
    Tree tree = path.getLeaf();
    long from = start(path, tree);
    if (tree instanceof ClassTree type) {
      from = Math.max(from, end(path, type.getModifiers()));
    } else if (tree instanceof MethodTree method) {
      from = Math.max(from, end(path, method.getModifiers()));
    } else if (tree instanceof VariableTree variable) {
      from = Math.max(from, end(path, variable.getModifiers()));
    } else if (!(tree instanceof TypeParameterTree)) {
      return;
    }
    Element element = trees.getElement(path);
    if (element == null || from < 0) {
      return;
    }
    boolean isConstructor = element.getKind() == ElementKind.CONSTRUCTOR;
    String name = (isConstructor ? element.getEnclosingElement() : element).getSimpleName() + "";
    Matcher word = Pattern.compile("\\b" + Pattern.quote(name) + "\\b").matcher(text(path));
    if (word.find((int) from)) {
      declarations.put(element, position(path, word.start()));
    }
  }

  private void use(TreePath path) {
    Tree tree = path.getLeaf();
    String name;
    if (tree instanceof IdentifierTree identifier) {
      name = identifier.getName().toString();
    } else if (tree instanceof MemberSelectTree select) {
      name = select.getIdentifier().toString();
    } else if (tree instanceof MemberReferenceTree reference) {
      name = reference.getName().toString();
    } else {
      return;
    }
    Element element = trees.getElement(path);
    int offset = (int) end(path, tree) - name.length();
    if (element == null
        || !text(path).startsWith(name, offset)
        || element.getKind() == ElementKind.PACKAGE
        || element.asType().getKind() == TypeKind.ERROR) {
      return;
    }
    output.append(position(path, offset)).append('\t');
    output.append(declarations.getOrDefault(element, OUTSIDE));
    // In `new Type()` the name stands for the constructor as well.
    TreePath outer = path.getParentPath();
    Tree created = tree;
    if (outer.getLeaf() instanceof ParameterizedTypeTree generic && generic.getType() == tree) {
      created = generic;
      outer = outer.getParentPath();
    }
    if (outer.getLeaf() instanceof NewClassTree creation && creation.getIdentifier() == created) {
      output.append('\t').append(declarations.getOrDefault(trees.getElement(outer), OUTSIDE));
    }
    output.append('\n');
  }

  private long start(TreePath path, Tree tree) {
    return trees.getSourcePositions().getStartPosition(path.getCompilationUnit(), tree);
  }

  private long end(TreePath path, Tree tree) {
    return trees.getSourcePositions().getEndPosition(path.getCompilationUnit(), tree);
  }

  private String position(TreePath path, int offset) {
    CompilationUnitTree unit = path.getCompilationUnit();
    long line = unit.getLineMap().getLineNumber(offset);
    int lineStart = (int) unit.getLineMap().getStartPosition(line);
    int column = 1 + text(path).codePointCount(lineStart, offset);
    return unit.getSourceFile().getName() + "\t" + line + "\t" + column;
  }

  private String text(TreePath path) {
    return texts.computeIfAbsent(
        path.getCompilationUnit(),
        unit -> {
          try {
            return unit.getSourceFile().getCharContent(true).toString();
          } catch (IOException error) {
            throw new UncheckedIOException(error);
          }
        });
  }
}
