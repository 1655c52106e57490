import pyreadstat
import pytest


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or a frame to a file of this name, and return its path."""

    def write(content, name="data.csv", encoding="utf-8", **settings):
        path = tmp_path / name
        if isinstance(content, str | bytes):
            path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        elif path.suffix in (".sav", ".zsav"):
            pyreadstat.write_sav(content, path, compress=path.suffix == ".zsav", **settings)
        elif path.suffix == ".dta":
            pyreadstat.write_dta(content, path, **settings)
        else:
            method = {".xlsx": "to_excel", ".parquet": "to_parquet"}.get(path.suffix, "to_csv")
            getattr(content, method)(path, index=False, **settings)
        return path

    return write
