PRAGMA application_id = 1414219592;
PRAGMA user_version = 1;
CREATE TABLE facts (
    board TEXT NOT NULL,
    kind  TEXT NOT NULL,
    key   TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (board, kind, key)
) STRICT, WITHOUT ROWID;
CREATE VIEW plays_by_day AS
    SELECT board, key AS date, json_extract(value, '$.total') AS plays
    FROM facts WHERE kind = 'day';

INSERT INTO facts SELECT '73696d756c61746500000001', * FROM (VALUES
('board', '', '{"first_seen":1809172800,"last_seen":1809172805,
  "status":{"known":{"exhibit":"Foyer","node":"main","firmware":"0.1.0","address":"10.0.2.15","state":"awake",
    "app":"launcher","visitor_playing":false,"time":null,"uptime_s":5,"volume_percent":100,
    "brightness_percent":100,"key":null,"ticket":"00"},"state":"awake"},
  "status_at":1809172805,"state_since":1809172800,"is_loading":false,"loaded_at":null,
  "faults":[{"device":"mp3","problem":"no card"}],
  "audits":{"powered_s":5,"boots":{"power_on":1,"brown_out":0,"reset_pin":0,"watchdog":0,"panic":0,"requested":0},
    "crashes":1,"failed_saves":0},
  "crashes":{"total":1,"last":1,"peak":1},"brown_outs":{"total":0,"last":0,"peak":0},
  "watchdog_resets":{"total":0,"last":0,"peak":0},"panics":{"total":0,"last":0,"peak":0},
  "latest_day_slot":0,"latest_day_dropped":false,"health":"down","since":1809172809,"absence":"disconnected",
  "lately":{"snake crashed":{"times":1,"last":1809172805}},"dismissed":[]}'),
('app', 'snake', '{"slot":1,"plays":{"total":12,"last":10,"peak":11},"abandoned":{"total":0,"last":0,"peak":0},
  "crashes":{"total":1,"last":1,"peak":1},"game":true,"installed":true,"hidden":false,"set_aside":false}'),
('wear', 'button a1', '{"slot":0,"name":"a1","kind":"button","count":{"total":12,"last":10,"peak":11},"installed":true}'),
('scores', '0', '{"game":"snake","rows":[{"initials":"ADA","score":9100}]}'),
('day', '2027-05-01', '{"total":12,"last":10,"peak":11}'),
('crash', '[1,"snake","panic",8,0]', '{"latest":{"number":1,"app":"snake","cause":"panic","times":1,"boot":1,
  "uptime_s":5,"time":null,"pc":8,"address":null,"build":0},
  "times":{"total":1,"last":1,"peak":1},"heard":1809172805,"source":"src/main.rs:4"}'),
('event', '0', '{"at":1809172800,"health":"up","text":""}'),
('event', '1', '{"at":1809172809,"health":"down","text":"it lost its power or its network"}'));
