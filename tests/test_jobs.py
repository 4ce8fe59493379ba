from organizer.jobs import Job, Progress, StageId


def test_report_with_stage_id_reaches_callback_and_observer():
    reported, observed = [], []

    Job(reported.append).with_observer(observed.append).report_progress("Reading photos", 1, 2, StageId.READ_METADATA)

    assert reported == observed == [Progress("Reading photos", 1, 2, StageId.READ_METADATA)]
