//! `srcdex lsp`, driven by headless Neovim. Deadlines only end a test that would hang.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::KITCHEN;
use crate::{Run, Tree};

/// Runs a script of Lua, with the helpers of `editor/harness.lua`, in an editor on `root`.
#[track_caller]
fn edit_in(tree: &Tree, root: &Path, script: &str) {
    let home = tree.scratch.path();
    let file = tree.scratch.path().join("script.lua");
    fs::write(&file, script).unwrap();
    let mut nvim = Command::new("nvim");
    nvim.args(["--headless", "--clean", "-n", "-c", "lua dofile(vim.env.HARNESS)", "-c", "cquit"]);
    nvim.current_dir(home).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    nvim.env("HOME", home).env("ROOT", root).env("SCRIPT", file);
    nvim.env("SRCDEX", env!("CARGO_BIN_EXE_srcdex"));
    nvim.env("HARNESS", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/editor/harness.lua"));
    let output = nvim.output().expect("install Neovim, or pass `-- --skip requires_nvim`");
    let run = Run::from(output);
    assert!(run.status == 0 && run.err.ends_with("passed"), "{}", run.err);
}

#[track_caller]
fn edit(tree: &Tree, script: &str) {
    edit_in(tree, &tree.root, script);
}

#[track_caller]
fn in_kitchen(script: &str) {
    edit(&Tree::indexed(KITCHEN), &format!("start {{ '--no-index' }}; open 'main.cpp'; {script}"));
}

#[test]
fn jumps_to_definitions_and_declarations() {
    in_kitchen(
        "eq(definition(4, 'pour'), { 'pot.cpp:3:pour' })
        eq(places('declaration', at(4, 'pour')), { 'pot.h:6:pour' })
        eq(definition(4, 'pot'), { 'main.cpp:3:pot' })
        eq(definition(5, 'level'), { 'pot.h:7:level' })
        eq(definition(5, 'return'), {})
        eq(take_messages(), '')
        at(4, 'boil')
        vim.lsp.buf.definition()
        await('the jump', function() return vim.fn.expand '%:t' == 'pot.cpp' end)
        eq(vim.api.nvim_win_get_cursor(0), { 2, 4 })",
    );
}

#[test]
fn hovers_with_the_signature_and_the_comment() {
    in_kitchen(
        r"local card = hover(4, 'pour')
        has(card, '```cpp\nint Pot::pour(int cups)\n```\n\nGives at most Limit\\<Cup> cups.')
        has(card, '`Pot::pour`, at `pot.cpp:3`')
        assert(not card:find 'guess')",
    );
}

#[test]
fn a_guess_is_never_presented_as_certain() {
    in_kitchen(
        "eq(sorted(definition(5, 'level;')), { 'main.cpp:2:level', 'pot.h:7:level' })
        has(hover(5, 'level;'), '**A guess: the likeliest of 2 symbols.**')
        eq(names(ask('textDocument/prepareCallHierarchy', at(5, 'level;')))[1], 'level (a guess)')
        eq(references(5, 'level', false), { 'main.cpp:5:level', 'main.cpp:5:level' })
        has(take_messages(), '1 of these 2 references may mean another `level`')",
    );
}

#[test]
fn lists_references() {
    in_kitchen(
        "eq(sorted(references(4, 'boil', false)), { 'main.cpp:4:boil', 'pot.cpp:4:boil', 'pot.cpp:4:boil' })
        eq({ unpack(references(4, 'boil', true), 1, 2) }, { 'pot.cpp:2:boil', 'pot.h:10:boil' })
        eq(take_messages(), '')",
    );
}

#[test]
fn lists_symbols() {
    in_kitchen(
        "open 'pot.h'
        local document = { textDocument = vim.lsp.util.make_text_document_params() }
        local outline = ask('textDocument/documentSymbol', document)
        eq(names(outline), { 'Vessel', 'Pot', 'Teapot', 'boil' })
        eq(names(outline[2].children), { 'pour', 'level' })
        eq(vim.lsp.protocol.SymbolKind[outline[2].kind], 'Struct')
        eq({ outline[2].range.start.line, outline[2].range['end'].line }, { 3, 8 })
        eq(symbols 'tea', { 'Teapot' })
        eq(#symbols '', 9)",
    );
}

#[test]
fn a_plain_editor_gets_plain_answers() {
    edit(
        &Tree::new(KITCHEN),
        "local capabilities = { window = { workDoneProgress = false }, textDocument = {
          hover = { contentFormat = { 'plaintext', 'plaintext' } },
          documentSymbol = { hierarchicalDocumentSymbolSupport = false },
        } }
        start { capabilities = capabilities }
        open 'main.cpp'
        await('the index', function() return pcall(symbols, 'Urn') end)
        assert(not hover(4, 'pour'):find '[`\\\\]')
        local document = { textDocument = vim.lsp.util.make_text_document_params() }
        local outline = ask('textDocument/documentSymbol', document)
        eq(names(outline), { 'Urn', 'level', 'serve' })
        eq(outline[2].containerName, 'Urn')
        eq(progress, {})",
    );
}

#[test]
fn walks_calls_through_files_that_are_not_open() {
    in_kitchen(
        "local boil = ask('textDocument/prepareCallHierarchy', at(4, 'boil'))[1]
        local callers = ask('callHierarchy/incomingCalls', { item = boil })
        table.sort(callers, function(a, b) return a.from.name < b.from.name end)
        local pour = callers[1].from
        eq({ #callers, pour.name, pour.detail, #callers[1].fromRanges }, { 2, 'pour', 'Pot', 2 })
        local serve = ask('callHierarchy/incomingCalls', { item = pour })[1]
        eq(place(serve.from.uri, serve.fromRanges[1]), 'main.cpp:4:pour')
        local callees = ask('callHierarchy/outgoingCalls', { item = pour })
        local called = vim.tbl_map(function(call) return call.to end, callees)
        eq(sorted(names(called)), { 'absent (not indexed)', 'boil' })",
    );
}

#[test]
fn walks_bases_and_overrides() {
    in_kitchen(
        "local pot = ask('textDocument/prepareTypeHierarchy', at(3, 'Pot'))[1]
        local bases = ask('typeHierarchy/supertypes', { item = pot })
        eq(names(bases), { 'Vessel' })
        eq(names(ask('typeHierarchy/subtypes', { item = bases[1] })), { 'Pot' })
        open 'pot.h'
        eq(places('implementation', at(1, 'Vessel')), { 'pot.h:4:Pot', 'pot.h:9:Teapot' })
        eq(places('implementation', at(2, 'pour')), { 'pot.cpp:3:pour' })",
    );
}

#[test]
fn counts_utf16_and_spells_odd_paths() {
    let tree = Tree::indexed(&[
        ("g++ old/50% #1?.c", "\u{feff}/* 🫖é茶 */ int a, bb; int steep(void) { return 1; }\r\n"),
        (
            "thé [🫖]/a\\b.c",
            "extern int a, bb;\r\nchar *s = \"🫖🫖🫖\"; int f() { return a+bb+steep(); }\r\n",
        ),
    ]);
    edit(
        &tree,
        r"start { '--no-index' }
        open 'thé [🫖]/a\\b.c'
        eq(definition(2, 'a+'), { 'g++ old/50% #1?.c:1:a' })
        eq(definition(2, 'bb'), { 'g++ old/50% #1?.c:1:bb' })
        eq(references(2, 'steep', false), { 'thé [🫖]/a\\b.c:2:steep' })",
    );
}

#[test]
fn unsaved_text_takes_the_place_of_the_file() {
    for is_incremental in [true, false] {
        let start = format!(
            "start {{ '--no-index', flags = {{ allow_incremental_sync = {is_incremental} }} }}"
        );
        let script = "
            local pot = open 'pot.cpp'
            vim.api.nvim_buf_set_lines(0, 1, 1, true, { '', '/* 🫖🫖 */ int warm;' })
            vim.api.nvim_buf_set_text(0, 2, 19, 2, 23, { 'tepid' })
            open 'new/cup.cpp'
            vim.api.nvim_buf_set_lines(0, 0, -1, true, { 'int sip() { return boil(tepid); }' })
            -- Neovim may hold back the changes of other buffers.
            await('the edit', function() return definition(1, 'tepid')[1] == 'pot.cpp:3:tepid' end)
            eq(definition(1, 'boil'), { 'pot.cpp:4:boil' })
            vim.cmd('bwipeout! ' .. pot)
            eq(definition(1, 'boil'), { 'pot.cpp:2:boil' })
            eq(definition(1, 'tepid'), {})";
        edit(&Tree::indexed(KITCHEN), &(start + script));
    }
}

#[test]
fn builds_the_index_and_follows_changes() {
    let tree = Tree::new(KITCHEN);
    edit(
        &tree,
        "start()
        await_indexing()
        eq(progress[1], 'begin')
        open 'main.cpp'
        eq(definition(4, 'boil'), { 'pot.cpp:2:boil' })
        vim.api.nvim_buf_set_lines(0, -1, -1, true, { 'int saved;' })
        vim.cmd 'silent write | bwipeout'
        vim.fn.writefile({ 'int pulled;' }, vim.env.ROOT .. '/pulled.c')
        eq(#symbols 'saved' + #symbols 'pulled', 2)
        local stored = { vim.env.SRCDEX, 'grep', '--no-update', 'saved', vim.env.ROOT }
        await('the update', function() return vim.fn.system(stored):find 'int saved' end)",
    );
    tree.check(&[("defs:saved", "main.cpp:7")]);
}

#[test]
fn a_folder_of_an_indexed_tree_updates_that_index_as_it_was_made() {
    let tree = Tree::new(&[("a/a.c", "int early;"), ("b/b.c", "int excluded;")]);
    tree.index(&["--exclude", "b/"]);
    tree.write("c/c.c", "int late;");
    edit_in(
        &tree,
        &tree.root.join("a"),
        "start(); await_indexing(); eq(symbols 'late', { 'late' })",
    );
    tree.check(&[("late", "c/c.c:1"), ("excluded", "")]);
}

#[test]
fn no_index_only_reads_what_others_publish() {
    edit(
        &Tree::new(KITCHEN),
        "local function index() vim.fn.system { vim.env.SRCDEX, 'index', vim.env.ROOT } end
        start { '--no-index' }
        open 'main.cpp'
        has(refusal('textDocument/definition', at(4, 'boil')), 'make one with `srcdex index DIR`')
        index()
        eq(definition(4, 'boil'), { 'pot.cpp:2:boil' })
        vim.fn.writefile({ 'int later;' }, vim.env.ROOT .. '/later.c')
        eq(symbols 'later', {})
        index()
        eq(symbols 'later', { 'later' })",
    );
}

#[test]
fn indexes_neither_a_home_folder_nor_into_an_index_of_other_trees() {
    let tree = Tree::new(KITCHEN);
    for root in ["false", "vim.env.HOME"] {
        let ask = "has(refusal('workspace/symbol', { query = 'a' }), 'no index covers')";
        edit(&tree, &format!("start {{ root = {root} }}; {ask}"));
    }
    tree.write("other/proj/cup.c", "int cup;");
    tree.run_in("other/proj", &["index", "--index", "../../../shared"]);
    edit(
        &tree,
        "start { '--index', 'shared' }
        open 'main.cpp'
        eq({ definition(4, 'boil'), definition(4, 'pour'), symbols 'cup' }, { {}, {}, { 'cup' } })
        eq(take_messages(), 'srcdex: ' .. vim.env.ROOT .. '/main.cpp is outside every indexed project')",
    );
}

#[cfg(unix)]
#[test]
fn answers_with_the_link_that_the_editor_came_through() {
    let tree = Tree::indexed(KITCHEN);
    let link = tree.root.with_file_name("link to it");
    std::os::unix::fs::symlink(&tree.root, &link).unwrap();
    edit_in(
        &tree,
        &link,
        "start(); open 'main.cpp'; eq(definition(4, 'boil'), { 'pot.cpp:2:boil' })",
    );
}

#[test]
fn shows_a_warning_of_the_indexer() {
    let tree = Tree::new(KITCHEN);
    tree.write("../index/lock", "");
    let lock = fs::File::open(tree.root.join("../index/lock")).unwrap();
    lock.lock().unwrap();
    edit(
        &tree,
        "start { '--index', 'index' }
        await('the warning', function() return take_messages():find 'trying again' end)",
    );
}

#[test]
fn shows_each_of_several_warnings_once() {
    let tree = Tree::new(&[("p/a.c", "int tea;\n"), ("q/b.c", "int pot;\n")]);
    tree.index(&["--projects"]);
    tree.write("p/srcdex.toml", "nonsense");
    tree.write("q/srcdex.toml", "nonsense");
    edit(
        &tree,
        "start {}
        local messages = ''
        local function count(project)
          messages = messages .. take_messages()
          return select(2, messages:gsub('project ' .. project .. ' was not updated', ''))
        end
        await('both warnings', function() return count 'p' > 0 and count 'q' > 0 end)
        vim.wait(600)
        eq({ count 'p', count 'q' }, { 1, 1 })",
    );
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_server_answers_for_a_checkout_and_lists_its_other_projects() {
    let cup = "int sip(void) { return boil(); }\n";
    let served = Tree::new(&[
        ("all/proj/cup.c", cup),
        ("all/stove/pot.c", "int heat(void) { return 1; }\nint boil(void) { return heat(); }\n"),
    ]);
    served.run_in("all", &["index", "--projects", "--index", "../../index"]);
    // The server's folders are not on the editor's machine.
    fs::remove_dir_all(served.root.join("all")).unwrap();
    let flags = ["serve", "--no-index", "--index", "../index", "--listen", "127.0.0.1:0"];
    let mut server = KillOnDrop(served.command("", &flags).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let url = log.find_map(|line| line.strip_prefix("listening on ").map(str::to_owned)).unwrap();

    let script = "
        open 'cup.c'
        vim.api.nvim_buf_set_lines(0, 0, 0, true, { 'int gulp(void) { return sip(); }' })
        await('the edit', function() return #symbols 'gulp' == 1 end)
        eq(definition(1, 'sip'), { 'cup.c:2:sip' })
        eq(take_messages(), '')
        local boil = ask('textDocument/prepareCallHierarchy', at(2, 'boil'))[1]
        eq(boil.uri, 'srcdex:///stove/pot.c')
        has(take_messages(), 'project stove is not on this machine')
        eq(ask('callHierarchy/outgoingCalls', { item = boil })[1].to.name, 'heat')
        eq(take_messages(), '')";
    let checkout = Tree::new(&[("cup.c", cup), (".git/HEAD", "")]);
    edit(&checkout, &format!("start {{ '--server', '{url}' }}{script}"));
}
