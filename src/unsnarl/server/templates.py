"""The server's pages, which extend the report's."""

from jinja2 import ChoiceLoader, Environment, PackageLoader

_LOADERS = [PackageLoader(f"unsnarl.{package}", "assets") for package in ("server", "report")]
_TEMPLATES = Environment(loader=ChoiceLoader(_LOADERS), autoescape=True)


def render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(name).render(values)
