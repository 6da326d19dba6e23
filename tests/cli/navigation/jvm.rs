//! Definitions in Java, Kotlin and C#.

use super::resolves;

#[test]
fn java_packages_and_scopes() {
    resolves(&[
        (
            "a/Tool.java",
            "package a;\npublic class ⟦a⟧Tool {\n  void ⟦none⟧use() {}\n  void ⟦one⟧use(int n) {}\n  int ⟦wear⟧wear;\n}\n",
        ),
        ("b/Tool.java", "package b;\npublic class Tool { void use() {} int wear; }\n"),
        ("b/List.java", "package b;\npublic class List { void add(int n) {} }\n"),
        ("c/Kit.java", "package c;\nclass ⟦kit⟧Kit {}\n"),
        ("d/Kit.java", "package d;\nclass Kit {}\n"),
        (
            "c/Saw.java",
            "package c;
import a.Tool;
import java.util.List;
class Saw extends ⟨a⟩Tool {
  ⟨kit⟩Kit kit;
  int cut(Tool other, List<Tool> all) {
    for (int ⟦loop⟧wear = 0; ⟨loop⟩wear < 2; wear++) { other.⟨one⟩use(⟨loop⟩wear); }
    ⟨none⟩use();
    all.⟨⟩add(other);
    all.stream().forEach(tool -> tool.⟨none⟩use());
    return ⟨wear⟩wear + all.get(0).⟨wear⟩wear;
  }
}
",
        ),
    ]);
}

#[test]
fn java_overloads_are_chosen_by_their_types() {
    resolves(&[(
        "Pen.java",
        "class Ink {}
class Red extends Ink {}
class Pen {
  void ⟦long⟧put(long n) {}
  void ⟦text⟧put(String s) {}
  void ⟦ink⟧put(Ink ink) {}
  void ⟦any⟧put(Object thing) {}
  void ⟦many⟧put(Ink... inks) {}
  void write(Red red, Pen pen) {
    ⟨long⟩put(1); ⟨text⟩put(\"a\" + 1); ⟨ink⟩put(red); ⟨any⟩put(pen); ⟨many⟩put(red, red);
  }
}
",
    )]);
}

#[test]
fn java_callers_include_constructors_and_calls_through_a_base() {
    let marked = resolves(&[(
        "Bell.java",
        "interface Ringer { void ⟦abstract⟧ring(); }
class Bell implements Ringer {
  ⟦sized⟧Bell(int size) {}
  Bell() { this(1); }
  public void ⟦ring⟧ring() {}
}
class Gong extends Bell { Gong() { super(9); } }
class Tower {
  void build() { new ⟨sized⟩Bell(2); new Bell(); }
  void wake(Ringer ringer) { ringer.⟨abstract⟩ring(); }
}
",
    )]);
    assert_eq!(
        marked.fields(&["callers", marked.at("sized")], &["name"]),
        ["Bell", "Gong", "build"]
    );
    let callers = marked.fields(&["callers", marked.at("ring")], &["name", "through"]);
    assert_eq!(callers, ["wake Ringer.ring"]);
}

#[test]
fn kotlin() {
    let marked = resolves(&[
        (
            "a/Pot.kt",
            "package a\nopen class Vessel\nclass Lid {\n  fun ⟦lift⟧lift() = apply {}\n  val ⟦size⟧size = 1\n  fun size() = 1\n}\nclass ⟦pot⟧Pot(val ⟦lid⟧lid: Lid) : Vessel()\nfun Pot.⟦stir⟧stir() {}\n",
        ),
        (
            "b/Other.kt",
            "package b\nclass Crane {\n  fun lift() {}\n  fun stir() {}\n  fun write(n: Int) {}\n}\n",
        ),
        (
            "c/Cook.kt",
            "package c
import a.Pot as Pan
import a.stir
import okio.Sink
fun cook(pan: ⟨pot⟩Pan, sink: Sink, all: List<Pan>) {
  pan.⟨lid⟩lid.⟨lift⟩lift().⟨size⟩size
  all.forEach { it.⟨stir⟩stir() }
  sink.⟨⟩write(1)
}
",
        ),
    ]);
    let relatives = marked.fields(&["hierarchy", marked.at("pot")], &["role", "name"]);
    assert_eq!(relatives, ["root Pot", "base Vessel"]);
}

#[test]
fn csharp() {
    resolves(&[
        (
            "Oven.cs",
            "namespace Home.Kitchen;\npublic partial class ⟦oven⟧Oven {\n  public Door ⟦door⟧Door { get; }\n}\npublic class Door { public void ⟦open⟧Open() {} }\n",
        ),
        (
            "Oven.Heat.cs",
            "namespace Home.Kitchen;\npublic partial class Oven {\n  public void ⟦degrees⟧Heat(int degrees) {}\n  public void ⟦mode⟧Heat(string mode) {}\n}\n",
        ),
        (
            "Car.cs",
            "namespace Garage { class Door { void Open() {} } class Oven { void Heat(int n) {} } }\n",
        ),
        (
            "Cook.cs",
            "using System.Collections.Generic;
using Home.Kitchen;
class Cook {
  void Bake(List<⟨oven⟩Oven> ovens) {
    foreach (var oven in ovens) {
      oven.⟨door⟩Door.⟨open⟩Open();
      oven.⟨degrees⟩Heat(200);
      oven.⟨mode⟩Heat(\"grill\");
    }
  }
}
",
        ),
    ]);
}
