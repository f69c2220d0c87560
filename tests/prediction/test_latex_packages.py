import pytest

from ngram_ls import Engine

PACKAGE = (
    "\\ProvidesPackage{names}\n\\newcommand{\\ocl}{OpenCL}\n\\def\\ocl@font{\\small}\n\\typeout{Zanthorpe is loaded}\n"
)
CHAPTER = "We run \\ocl on it. The kernel needs \\ocl and a device. They chose \\ocl for speed.\n"


def list_fixes(engine):
    return [finding.fixes[0].text for finding in engine.check(engine.open("We wrote a \\ocl kernel.", "new.tex"))]


def list_suggestions(engine, text):
    return [suggestion.text for suggestion in engine.complete(engine.open(text, engine.root / "new.tex"))]


@pytest.mark.parametrize("name", ["names.sty", "style/thesis.cls"])
def test_package_gives_its_macros_and_no_prose(tmp_path, write, name):
    engine = Engine.around(write(tmp_path, {"ngram-ls.toml": "", name: PACKAGE, "one.tex": CHAPTER}))
    assert "\\ocl" in list_suggestions(engine, "They chose OpenC")
    assert list_fixes(engine) == ["an"]
    assert "Zanthorpe" not in list_suggestions(engine, "We saw Zanth")
    assert engine.learn().documents == list(engine.list_documents(engine.root).files) == ["one.tex"]
    (engine.root / name).unlink()
    engine.learn()
    assert list_fixes(engine) == []


def test_definition_in_a_document_overrides_that_of_a_package(tmp_path, write):
    files = {"ngram-ls.toml": "", "a.sty": "\\def\\ocl{Vulkan}", "main.tex": "\\renewcommand{\\ocl}{OpenCL}"}
    assert list_fixes(Engine.around(write(tmp_path, files))) == ["an"]


def test_excluded_package_is_not_read(tmp_path, write):
    files = {"ngram-ls.toml": 'exclude = ["*.sty"]', "names.sty": PACKAGE, "one.tex": CHAPTER}
    assert list_fixes(Engine.around(write(tmp_path, files))) == []
