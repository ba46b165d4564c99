import re
import shutil

from support import ROOT, need, run_python


def build(root, site):
    need('mkdocs')
    return run_python('-m', 'mkdocs', 'build', '--site-dir', site, cwd=root)


def test_the_site_builds_with_the_readme_and_the_linked_files(tmp_path):
    result = build(ROOT, tmp_path)
    assert result.returncode == 0, result.stderr
    home, example = ((tmp_path / name).read_text('utf-8')
                     for name in ('index.html', 'source/examples/my_controller.py.html'))
    assert 'href="tutorials/first_flight.html"' in home and 'MyController' in example
    (picture,) = re.findall(r'<img src="(.*?)"', home)
    assert (tmp_path / picture).is_file()


def test_each_kind_of_broken_link_fails_the_build(tmp_path):
    broken = {'README.md': ['docs/no_page.md', 'docs/a.md#no-heading'],
              'docs/a.md': ['#nor-here', 'no_picture.png', '../no_file.py'],
              'docs/not_in_the_menu.md': []}
    (tmp_path / 'docs').mkdir()
    for name, links in broken.items():
        (tmp_path / name).write_text('# A\n\n' + ' '.join(f'[a]({link})' for link in links))
    shutil.copytree(ROOT / 'tools', tmp_path / 'tools')
    settings = (ROOT / 'mkdocs.yml').read_text('utf-8').partition('\nnav:')[0]
    (tmp_path / 'mkdocs.yml').write_text(f'{settings}\nnav: [index.md, a.md]')
    result = build(tmp_path, tmp_path / 'site')
    warnings = ''.join(re.findall(r'^WARNING.*\n(?: .*\n)*', result.stderr, re.M))
    assert result.returncode == 1
    for said in ('no_page', 'no-heading', 'nor-here', 'no_picture', 'no_file', 'not_in_the_menu'):
        assert said in warnings, result.stderr


def test_the_readme_leads_to_every_page():
    linked = {*re.findall(r'\]\((docs/[^)#]+)', (ROOT / 'README.md').read_text('utf-8'))}
    assert {str(page.relative_to(ROOT)) for page in (ROOT / 'docs').rglob('*.md')} <= linked
