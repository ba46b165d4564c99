import pytest
import yaml

from drone_sim import InputError
from drone_sim.files.document import read_document


def read(folder, text):
    (folder / 'a.yaml').write_text(text)
    return read_document(folder / 'a.yaml')


def test_merges_give_what_pyyaml_gives(tmp_path):
    text = 'a: &a {x: a, y: a}\nb: &b {<<: *a, y: b, z: b}\nc: {x: c, <<: [{z: d}, *b]}'
    assert {name: {key: value.text() for key, value in entry.mapping().items()}
            for name, entry in read(tmp_path, text).mapping().items()} == yaml.safe_load(text)


def test_flags_and_nothing_are_as_yaml_has_them(tmp_path):
    *flags, nothing = read(tmp_path, '[on, Off, yes, FALSE, ~]').items()
    assert [each.flag() for each in flags] == [True, False, True, False]
    assert (nothing.items(), nothing.mapping()) == ([], {})


def test_jsons_escapes_give_text_that_can_be_written(tmp_path):
    assert read(tmp_path, r'"\ud83d\ude81 \ud83d"').text() == '🚁 \ufffd'


@pytest.mark.parametrize('text', ['&a [*a]', '&a {<<: *a}', '- &a0 [1]\n' + ''.join(
    f'- &a{n + 1} [*a{n}, *a{n}]\n' for n in range(50))])
def test_aliases_that_never_end_or_multiply_are_refused(tmp_path, text):
    with pytest.raises(InputError, match=r'a\.yaml: line \d+: .*aliases pass the limit'):
        read(tmp_path, text)
