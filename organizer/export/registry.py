"""The registry of exporters."""

from dataclasses import replace
from pkgutil import resolve_name

from organizer.export.files import translate_os_errors
from organizer.export.plan import ExportOptions, ExportPlan, ExportScope
from organizer.jobs import Job

# Imported on use: the gallery's SciPy and numba would add to the time and memory of every other export.
_PLANNERS = {
    "folders": "organizer.export.directory.exporter:plan_directory_export",
    "csv": "organizer.export.csv_exporter:plan_csv_export",
    "html": "organizer.export.html.exporter:plan_gallery",
    "xmp": "organizer.export.xmp.exporter:plan_sidecars",
}


def plan_export(scope: ExportScope, options: ExportOptions, job: Job) -> ExportPlan:
    """Plan the export of `scope` with the exporter for `options.kind`, without writing anything."""
    with translate_os_errors():
        plan: ExportPlan = resolve_name(_PLANNERS[options.kind])(scope, options, job)
    return replace(plan, run=translate_os_errors()(plan.run))
