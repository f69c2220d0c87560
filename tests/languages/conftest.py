import pytest

from ngram_ls import Engine
from ngram_ls.spelling import dictionary_catalog

AFFIXES = "SET {encoding}\nTRY enisratdhulcgmobwfkzvpäöüß\nREP 1\nREP ss ß\nFORBIDDENWORD !\nSFX N Y 1\nSFX N 0 n .\n"
WORDS = """
der die das und ist nicht ein eine wir mit von für auf im weil sehr haben ihnen danken machen gestern spät fuhr ab es
schneite nämlich voraus groß gehen in Zug Straße/N Arbeit Menschen Haus Maus Garten Gartenhaus Gartenzaun Gartenzwerk/!
"""


@pytest.fixture
def write_dictionary():
    def write_dictionary(path, words=WORDS, encoding="UTF-8", affixes=AFFIXES):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".aff").write_bytes(affixes.format(encoding=encoding).encode(encoding))
        path.write_bytes("\n".join([str(len(words.split())), *words.split(), ""]).encode(encoding))
        return path

    return write_dictionary


@pytest.fixture
def system_directory(tmp_path, monkeypatch):
    """Replaces the directories of the machine's own dictionaries."""
    directory = tmp_path / "system"
    monkeypatch.setattr(dictionary_catalog, "list_search_directories", lambda: [directory])
    return directory


@pytest.fixture
def create_engine(tmp_path, system_directory, write):
    def create_engine(files=None, **settings):
        (root := tmp_path / "workspace").mkdir(exist_ok=True)
        engine = Engine(write(root, files or {}), settings=settings)
        engine.learn()
        return engine

    return create_engine
