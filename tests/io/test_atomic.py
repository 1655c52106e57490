import os

import pytest

from mdscale import InputError
from mdscale.io.atomic import atomic_write


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "map.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(target) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes, and links need a privilege")
def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    target, link = tmp_path / "map.csv", tmp_path / "link.csv"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    with atomic_write(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "cause"), [("no/map.csv", "does not exist"), (".", "a folder")])
def test_a_path_that_cannot_take_a_file_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause), atomic_write(tmp_path / name):
        pass
