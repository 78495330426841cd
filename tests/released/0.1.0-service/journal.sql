BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('2241783f-1faa-458d-8e54-093fa1c3df0c','1',1798911371000,1798911371000,'surefoot');
CREATE TABLE chain_runs (
	id VARCHAR(64) NOT NULL, 
	chain TEXT NOT NULL, 
	definition JSON NOT NULL, 
	"key" VARCHAR(64), 
	fingerprint VARCHAR(64) NOT NULL, 
	sealed BLOB, 
	schedule TEXT, 
	runs JSON NOT NULL, 
	error TEXT, 
	started_at DATETIME NOT NULL, 
	CONSTRAINT pk_chain_runs PRIMARY KEY (id)
);
INSERT INTO "chain_runs" VALUES('20270102-173617-9136f36b','Twice','{"version": 1, "chain": {"name": "Twice", "inputs": {"order": {}, "pin": {"secret": true}}, "links": [{"name": "first", "flow": "Tag", "version": 1, "inputs": {"order": "{{ order }}", "pin": "{{ pin }}"}}, {"name": "second", "flow": "Tag", "version": 1, "inputs": {"order": "{{ first.tagged }}", "pin": "{{ pin }}"}}]}, "job": "60022b64448cd80db76d14fad679691864036adcbc3093fae1d94ceaa25496df"}',NULL,'4d2219baddca3103b9c9560dd2b0d37ed0040214c285e5b46cf51eb02fb6e6a5',X'013363BD476B69979F8601B29F62356331C85887FC6CD65BD8DCFA7C12C1143C47B5CE9A75F059CFB90ACE58B8D6D06187ABBB74F3BA00DC39CED4A5AF4BD961A56B5A3C31071735C21E30AFEFAD9AD5FF5831CBA4BD2BA010C4524D35A20E619577490A453AA597A797762AD35169B9835732F264822BEE6A3DE07C05E4E2D18450C0F940',NULL,'["20270102-173617-32e58964"]',NULL,'2027-01-02 17:36:17.642093');
CREATE TABLE chains (
	name TEXT NOT NULL, 
	definition JSON NOT NULL, 
	CONSTRAINT pk_chains PRIMARY KEY (name)
);
INSERT INTO "chains" VALUES('Twice','{"version": 1, "chain": {"name": "Twice", "inputs": {"order": {}, "pin": {"secret": true}}, "links": [{"name": "first", "flow": "Tag", "inputs": {"order": "{{ order }}", "pin": "{{ pin }}"}}, {"name": "second", "flow": "Tag", "inputs": {"order": "{{ first.tagged }}", "pin": "{{ pin }}"}}]}}');
CREATE TABLE checkpoints (
	id INTEGER NOT NULL, 
	run VARCHAR(64) NOT NULL, 
	intent INTEGER, 
	state JSON NOT NULL, 
	CONSTRAINT pk_checkpoints PRIMARY KEY (id), 
	CONSTRAINT fk_checkpoints_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "checkpoints" VALUES(1,'20270102-173613-543504b5',NULL,'{"version": 1, "outline": "710a08d2f3afe636dce34375b132902588bbe29cdd82863f4c44cfb34d7fbb4d", "frames": [{"stage": "pay", "visits": {"start": 1, "pay": 1}, "began": null, "lost": [], "values": {"title": "2f840fb0378d36127dfc34ca6d3ebea571bb3f6f27ac1d101f334c2b842609f9"}}, {"index": 0, "verified": []}, {"item": 1, "items": "a80489ac3a3472c2d57726885033a5bf496a0a20c311e7d2f48cddc35903390a", "home": null, "comes_round": false, "values": {}, "results": ["f3c6152658393fb47d4210e0230182c1db9785b4e444e7cd3964edf238962997"]}], "bearings": {"address": null, "is_exact": true, "has_left": false, "has_entries": false, "origin": "http://shop.test", "site": null}, "is_at_sent": false, "fell_back_at": null}');
INSERT INTO "checkpoints" VALUES(2,'20270102-173613-543504b5',2,'{"version": 1, "outline": "710a08d2f3afe636dce34375b132902588bbe29cdd82863f4c44cfb34d7fbb4d", "frames": [{"stage": "pay", "visits": {"start": 1, "pay": 1}, "began": null, "lost": [], "values": {"title": "2f840fb0378d36127dfc34ca6d3ebea571bb3f6f27ac1d101f334c2b842609f9"}}, {"index": 0, "verified": []}, {"item": 1, "items": "a80489ac3a3472c2d57726885033a5bf496a0a20c311e7d2f48cddc35903390a", "home": null, "comes_round": false, "values": {}, "results": ["f3c6152658393fb47d4210e0230182c1db9785b4e444e7cd3964edf238962997"]}, {"index": 1, "verified": []}], "bearings": {"address": "http://shop.test/pay?to=Bo", "is_exact": false, "has_left": true, "has_entries": false, "origin": "http://shop.test", "site": null}, "is_at_sent": true, "fell_back_at": null}');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE flow_files (
	digest VARCHAR(64) NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_flow_files PRIMARY KEY (digest)
);
INSERT INTO "flow_files" VALUES('a48b772943519c0743a834ce09da4688e410f93ab5c39bcae2b87ab325002d1f',X'76657273696F6E3A20310A6E616D653A20E69FA5E8AFA20A73697465733A205B73686F702E79616D6C5D0A696E707574733A0A20206F726465723A207B64656661756C743A204131377D0A73746570733A0A20202D207B72756E3A2073686F702E66696E642C20776974683A207B6F726465723A20227B7B206F72646572207D7D227D2C2061733A20666F756E647D0A');
INSERT INTO "flow_files" VALUES('ac6d8f37e4130250c0992221abbe63719859e41476a8ade1ad10b55164bacd63',X'76657273696F6E3A20310A75726C3A20687474703A2F2F73686F702E746573742F0A696E707574733A0A2020757365723A207B64656661756C743A20E78E8BE88AB37D0A202070617373776F72643A207B7365637265743A20747275652C2066696C653A2070617373776F72642E7478747D0A6C6F67696E3A0A20202D207B66696C6C3A20557365726E616D652C2076616C75653A20227B7B2075736572207D7D227D0A20202D207B66696C6C3A2050617373776F72642C2076616C75653A20227B7B2070617373776F7264207D7D227D0A20202D20636C69636B3A204C6F6720696E0A6C6F676765645F696E3A204C6F67206F75740A746172676574733A0A20206F726465723A207B6E616D653A204F726465722C20726F6C653A2074657874626F787D0A67726F7570733A0A202066696E643A0A20202020696E707574733A207B6F726465723A207B7D7D0A2020202073746570733A0A2020202020202D206F70656E3A202F6F72646572730A2020202020202D207B66696C6C3A20736974652E6F726465722C2076616C75653A20227B7B206F72646572207D7D227D0A2020202020202D20636C69636B3A205365617263680A2020202020202D207B726561643A207B726F6C653A207374617475737D2C2061733A2073746174657D0A');
INSERT INTO "flow_files" VALUES('2a2dde74aab15ca991e08139c44a480f5cbf334e86f37e43bc9ab6827265b4a7',X'76657273696F6E3A20310A6E616D653A205461670A696E707574733A0A20206F726465723A207B7D0A202070696E3A207B7365637265743A20747275657D0A73746570733A0A20202D206F70656E3A20687474703A2F2F73686F702E746573742F73746172740A20202D206173736572743A20227B7B2070696E203D3D2027666F757227207D7D220A20202D207365743A207B7461676765643A20227B7B206F72646572207D7D2B227D0A');
INSERT INTO "flow_files" VALUES('88ecedf8e8923122e26c4de4b32a4a97d85ae83beb0de7e813f34cb699152509',X'76657273696F6E3A20310A6E616D653A20E4BB98E6ACBE0A696E707574733A0A20206D6F6E74683A207B7D0A7374616765733A0A202073746172743A0A2020202073746570733A0A2020202020202D206F70656E3A20687474703A2F2F73686F702E746573742F73746172740A2020202020202D207B726561643A207B726F6C653A2068656164696E677D2C2061733A207469746C657D0A20207061793A0A2020202073746570733A0A2020202020202D20666F725F656163683A205B4164612C20426F2C2043795D0A202020202020202061733A20706169640A202020202020202073746570733A0A202020202020202020202D206F70656E3A2022687474703A2F2F73686F702E746573742F7061793F746F3D7B7B206974656D207D7D220A202020202020202020202D207B636C69636B3A205061792C20697272657665727369626C653A20747275652C206578706563743A20506169642C206F6E63653A20227B7B206974656D207D7D227D0A202020202020202020202D207B726561643A207B726F6C653A207374617475737D2C2061733A20726563656970747D0A');
CREATE TABLE flow_versions (
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	entry TEXT NOT NULL, 
	files JSON NOT NULL, 
	description TEXT, 
	inputs JSON NOT NULL, 
	sealed BLOB NOT NULL, 
	published_at DATETIME NOT NULL, 
	CONSTRAINT pk_flow_versions PRIMARY KEY (name, version)
);
INSERT INTO "flow_versions" VALUES('查询',1,'9f40015f19fcb832e524d9940929095b16e1493381e9b5528385d942ffc56889','lookup.yaml','{"lookup.yaml": "a48b772943519c0743a834ce09da4688e410f93ab5c39bcae2b87ab325002d1f", "shop.yaml": "ac6d8f37e4130250c0992221abbe63719859e41476a8ade1ad10b55164bacd63"}',NULL,'[{"name": "order", "default": "A17", "secret": false, "description": null, "required": false}, {"name": "shop.url", "default": "http://shop.test/", "secret": false, "description": null, "required": false}, {"name": "shop.user", "default": "\u738b\u82b3", "secret": false, "description": null, "required": false}, {"name": "shop.password", "default": null, "secret": true, "description": null, "required": false}]',X'01CE87EF3FBF2C174D5A9E12CE1CFEECE7AA8C8D7504D7A990D337522E8888F71BF161529CE96A424C945D16D2F73DD30C4826BA339B08F4135299CBB7','2027-01-02 17:36:10.831430');
INSERT INTO "flow_versions" VALUES('Tag',1,'f789d80094b5ea31010fabcbcd99e1a8b0529d87a0a43cd3919852551dc2fc1d','tag.yaml','{"tag.yaml": "2a2dde74aab15ca991e08139c44a480f5cbf334e86f37e43bc9ab6827265b4a7"}',NULL,'[{"name": "order", "default": null, "secret": false, "description": null, "required": true}, {"name": "pin", "default": null, "secret": true, "description": null, "required": true}]',X'','2027-01-02 17:36:10.842971');
INSERT INTO "flow_versions" VALUES('付款',1,'f3b2796ebeaa346957356ba885ad7e029f45dbcfc599b1123b63f9242facdba5','pay.yaml','{"pay.yaml": "88ecedf8e8923122e26c4de4b32a4a97d85ae83beb0de7e813f34cb699152509"}',NULL,'[{"name": "month", "default": null, "secret": false, "description": null, "required": true}]',X'','2027-01-02 17:36:10.854687');
CREATE TABLE gestures (
	id INTEGER NOT NULL, 
	item INTEGER NOT NULL, 
	sealed BLOB NOT NULL, 
	CONSTRAINT pk_gestures PRIMARY KEY (id), 
	CONSTRAINT fk_gestures_item FOREIGN KEY(item) REFERENCES inbox (id)
);
CREATE TABLE inbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run VARCHAR(64) NOT NULL, 
	"row" INTEGER, 
	kind VARCHAR(16) NOT NULL, 
	text TEXT NOT NULL, 
	screenshot TEXT, 
	state VARCHAR(16) NOT NULL, 
	is_live BOOLEAN NOT NULL, 
	sealed BLOB, 
	asked_at DATETIME NOT NULL, 
	CONSTRAINT fk_inbox_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "inbox" VALUES(1,'20270102-173613-543504b5',NULL,'unknown','Step 8 (click "Pay") may have been sent. Look at the site: did it go through?','step-8.png','open',0,NULL,'2027-01-02 17:36:14.611355');
CREATE TABLE intents (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run VARCHAR(64) NOT NULL, 
	job VARCHAR(64), 
	number INTEGER NOT NULL, 
	step TEXT NOT NULL, 
	outcome VARCHAR(16), 
	cleared_by VARCHAR(64), 
	recorded_at DATETIME NOT NULL, 
	settled_at DATETIME, 
	place VARCHAR(64), 
	mark VARCHAR(64), 
	once VARCHAR(64), 
	settled_by VARCHAR(16), 
	CONSTRAINT fk_intents_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "intents" VALUES(1,'20270102-173613-543504b5','4e6bc3bfe21ae6a03c448e716e77d2fdda68d7b96a68cee4b9f0a059006c64ca',5,'click "Pay"','confirmed',NULL,'2027-01-02 17:36:14.136036','2027-01-02 17:36:14.256910','d8b4772db1a847498f3ac6eb3bbef4e4497f0d0aafe96eee5fa45a5d43436d81','58b453b8207d32fa521690adee6efff24ce13c4b6d9262b5e5fef9f5b792f0d4','1f4d544087492386c0069a89297e731272dafa1b8b28102fe0bf738a1d630876',NULL);
INSERT INTO "intents" VALUES(2,'20270102-173613-543504b5','4e6bc3bfe21ae6a03c448e716e77d2fdda68d7b96a68cee4b9f0a059006c64ca',8,'click "Pay"',NULL,NULL,'2027-01-02 17:36:14.407561',NULL,'d8b4772db1a847498f3ac6eb3bbef4e4497f0d0aafe96eee5fa45a5d43436d81','45ddf8e2b25aa9bc05ec456578fafca1e828cab645e7c4a9689b7537553c6675','ff8bb860917430cde8e6aceeda77c58bdd909882110f0fc7953739c61f49e8e6',NULL);
CREATE TABLE kept_values (
	run VARCHAR(64) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	value JSON, 
	CONSTRAINT pk_kept_values PRIMARY KEY (run, digest), 
	CONSTRAINT fk_kept_values_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "kept_values" VALUES('20270102-173613-543504b5','2f840fb0378d36127dfc34ca6d3ebea571bb3f6f27ac1d101f334c2b842609f9','{"value": "\u4e09\u6708"}');
INSERT INTO "kept_values" VALUES('20270102-173613-543504b5','f3c6152658393fb47d4210e0230182c1db9785b4e444e7cd3964edf238962997','{"value": {"receipt": "Paid Ada"}}');
CREATE TABLE model_calls (
	id INTEGER NOT NULL, 
	run VARCHAR(64) NOT NULL, 
	step INTEGER NOT NULL, 
	prompt TEXT NOT NULL, 
	prompt_version TEXT NOT NULL, 
	model TEXT NOT NULL, 
	input TEXT NOT NULL, 
	output TEXT NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	cost FLOAT, 
	seconds FLOAT NOT NULL, 
	error TEXT, 
	ended_at DATETIME NOT NULL, 
	CONSTRAINT pk_model_calls PRIMARY KEY (id), 
	CONSTRAINT fk_model_calls_run FOREIGN KEY(run) REFERENCES runs (id)
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('15A32181DE6F72677CA78CD873797B1F','runs',NULL,1,NULL,NULL,1,0,0.2,1798911370000,1798911377347,'surefoot',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('43AD9489199174035A9E341DF88EA448','chores',NULL,4,NULL,NULL,1,0,0.5,1798911370000,1798911377353,'surefoot',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('83AECCC6255143DDB6C01DD205875572','alerts',NULL,4,NULL,NULL,1,0,1.0,1798911370000,1798911377355,'surefoot',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('5A385E07EE906510065175EB63B3EBD3','site shop.test',1,NULL,10,1.0,1,0,0.2,1798911377000,1798911377588,'surefoot',NULL,NULL,NULL,NULL);
CREATE TABLE run_events (
	id INTEGER NOT NULL, 
	run VARCHAR(64) NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	text TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_run_events PRIMARY KEY (id), 
	CONSTRAINT fk_run_events_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "run_events" VALUES(1,'20270102-173611-a28f0771','queued','it was submitted','2027-01-02 17:36:11.926804');
INSERT INTO "run_events" VALUES(2,'20270102-173611-a28f0771','picked_up','worker vm-461d6724 picked it up','2027-01-02 17:36:11.964829');
INSERT INTO "run_events" VALUES(3,'20270102-173613-543504b5','queued','it was submitted','2027-01-02 17:36:13.450131');
INSERT INTO "run_events" VALUES(4,'20270102-173613-543504b5','picked_up','worker vm-461d6724 picked it up','2027-01-02 17:36:13.480733');
INSERT INTO "run_events" VALUES(5,'20270102-173613-543504b5','asked','Step 8 (click "Pay") may have been sent. Look at the site: did it go through?','2027-01-02 17:36:14.614939');
INSERT INTO "run_events" VALUES(6,'20270102-173617-0f64a3ab','queued','it was submitted','2027-01-02 17:36:17.544227');
INSERT INTO "run_events" VALUES(7,'20270102-173617-33f57582','queued','it was submitted','2027-01-02 17:36:17.613020');
INSERT INTO "run_events" VALUES(8,'20270102-173617-32e58964','queued','it was submitted','2027-01-02 17:36:17.641008');
CREATE TABLE runs (
	id VARCHAR(64) NOT NULL, 
	name TEXT, 
	source TEXT, 
	inputs JSON NOT NULL, 
	again BOOLEAN NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	result JSON, 
	started_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	batch VARCHAR(64), 
	"row" INTEGER, 
	job VARCHAR(64), 
	known INTEGER, 
	recipe JSON, 
	reason VARCHAR(16), 
	changed_at DATETIME, 
	turn INTEGER, 
	worker VARCHAR(64), 
	version INTEGER, 
	schedule TEXT, 
	chain_run VARCHAR(64), 
	queued_at DATETIME, 
	cancelled_at DATETIME, 
	pruned_at DATETIME, 
	CONSTRAINT pk_runs PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES('20270102-173611-a28f0771','查询','$FOLDER/home/runs/20270102-173611-a28f0771/flow/lookup.yaml','{"order": "A17", "shop.url": "http://shop.test/", "shop.user": "\u738b\u82b3"}',0,'ok','{"status": "ok", "run": "20270102-173611-a28f0771", "outputs": {"found": {"state": "A17 \u5df2\u53d1\u8d27"}}}','2027-01-02 17:36:11.987064','2027-01-02 17:36:13.409840',NULL,NULL,'9f90da0fbcfc44a92de7ec1a07dfb5b1dec89cb203f8c86b2fad01fe6e035bae',0,'{"version": 1, "flow": "$FOLDER/home/runs/20270102-173611-a28f0771/flow/lookup.yaml", "started": "2027-01-02T17:36:11.981050", "settings": {"viewport": [400, 300]}, "withheld": [], "each": null}',NULL,'2027-01-02 17:36:13.409906',1,'vm-461d6724',1,NULL,NULL,'2027-01-02 17:36:11.893984',NULL,NULL);
INSERT INTO "runs" VALUES('20270102-173613-543504b5','付款','$FOLDER/home/runs/20270102-173613-543504b5/flow/pay.yaml','{"month": "\u4e09\u6708"}',0,'unknown','{"status": "unknown", "run": "20270102-173613-543504b5", "outputs": {"title": "\u4e09\u6708"}, "error": {"reason": "navigation", "message": "click \"Pay\" was sent, and nothing confirms or denies it: http://shop.test/pay?to=Bo answered with HTTP 500", "step": 8, "file": "$FOLDER/home/runs/20270102-173613-543504b5/flow/pay.yaml", "line": 16, "screenshot": "$FOLDER/home/runs/20270102-173613-543504b5/step-8.png"}}','2027-01-02 17:36:13.496800','2027-01-02 17:36:14.600902',NULL,NULL,'4e6bc3bfe21ae6a03c448e716e77d2fdda68d7b96a68cee4b9f0a059006c64ca',0,'{"version": 1, "flow": "$FOLDER/home/runs/20270102-173613-543504b5/flow/pay.yaml", "started": "2027-01-02T17:36:13.495783", "settings": {"viewport": [400, 300]}, "withheld": [], "each": null}','navigation','2027-01-02 17:36:14.614740',1,'vm-461d6724',1,NULL,NULL,'2027-01-02 17:36:13.448142',NULL,NULL);
INSERT INTO "runs" VALUES('20270102-173617-0f64a3ab','查询',NULL,'{"order": "B2", "shop.url": "http://shop.test/", "shop.user": "\u738b\u82b3"}',0,'queued',NULL,'2027-01-02 17:36:17.537484',NULL,NULL,NULL,NULL,2,NULL,NULL,'2027-01-02 17:36:17.543835',1,NULL,1,NULL,NULL,'2027-01-02 17:36:17.537484',NULL,NULL);
INSERT INTO "runs" VALUES('20270102-173617-33f57582','Tag',NULL,'{"--each": "rows.csv"}',0,'queued',NULL,'2027-01-02 17:36:17.610996',NULL,NULL,NULL,NULL,2,NULL,NULL,'2027-01-02 17:36:17.612886',1,NULL,1,NULL,NULL,'2027-01-02 17:36:17.610996',NULL,NULL);
INSERT INTO "runs" VALUES('20270102-173617-32e58964','Tag',NULL,'{"order": "A17"}',0,'queued',NULL,'2027-01-02 17:36:17.638529',NULL,NULL,NULL,NULL,2,NULL,NULL,'2027-01-02 17:36:17.640880',1,NULL,1,NULL,'20270102-173617-9136f36b','2027-01-02 17:36:17.638529',NULL,NULL);
CREATE TABLE schedules (
	name TEXT NOT NULL, 
	definition JSON NOT NULL, 
	sealed BLOB NOT NULL, 
	paused BOOLEAN NOT NULL, 
	done_until DATETIME NOT NULL, 
	last_run VARCHAR(64), 
	skipped INTEGER NOT NULL, 
	note TEXT, 
	CONSTRAINT pk_schedules PRIMARY KEY (name)
);
INSERT INTO "schedules" VALUES('Leap','{"version": 1, "request": {"inputs": {"order": "A18", "pin": "***"}, "settings": {}, "retries": 0, "backoff": 30.0, "notify": [], "name": "Leap", "cron": "0 8 29 2 *", "timezone": "Asia/Shanghai", "flow": "Tag", "version": null, "chain": null, "missed": "skip"}}',X'01CD7C41678164BC6337858F8181EA010860E4935FBBF05B890BE1DEC07E8A9B83B2D947BC477AB46493FF4735BC81232B62A2E206CE593835FB4B23D093E8B6D770BB27B99DD80D86255030A69A1A2E42615F113BD9',0,'2027-01-02 17:36:17.650978',NULL,0,NULL);
CREATE TABLE screens (
	item INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	sealed BLOB, 
	watched_at DATETIME, 
	CONSTRAINT pk_screens PRIMARY KEY (item), 
	CONSTRAINT fk_screens_item FOREIGN KEY(item) REFERENCES inbox (id)
);
CREATE TABLE service_facts (
	name TEXT NOT NULL, 
	value JSON, 
	CONSTRAINT pk_service_facts PRIMARY KEY (name)
);
INSERT INTO "service_facts" VALUES('key','"56b18e1d2bd5d5e865029a52a749c2965f373d96bb0e965f7632b2901b74b1bf"');
CREATE TABLE site_limits (
	host TEXT NOT NULL, 
	concurrency INTEGER, 
	rate TEXT, 
	next_open DATETIME, 
	next_send DATETIME, 
	CONSTRAINT pk_site_limits PRIMARY KEY (host)
);
INSERT INTO "site_limits" VALUES('shop.test',1,'600/m',NULL,NULL);
CREATE TABLE steps (
	id INTEGER NOT NULL, 
	run VARCHAR(64) NOT NULL, 
	number INTEGER NOT NULL, 
	arguments JSON NOT NULL, 
	result JSON NOT NULL, 
	"view" TEXT, 
	screenshot TEXT, 
	ended_at DATETIME NOT NULL, 
	CONSTRAINT pk_steps PRIMARY KEY (id), 
	CONSTRAINT fk_steps_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "steps" VALUES(1,'20270102-173611-a28f0771',1,'{"run": "shop.find", "with": {"order": "{{ order }}"}, "as": "found"}','{"status": "ok", "number": 1, "step": "run shop.find", "seconds": 0.0001}',NULL,NULL,'2027-01-02 17:36:12.210362');
INSERT INTO "steps" VALUES(2,'20270102-173611-a28f0771',2,'{"open": "http://shop.test/"}','{"status": "ok", "number": 2, "step": "open http://shop.test/", "stage": "shop.login", "url": "http://shop.test/", "view": "url: http://shop.test/\ntextbox \"Username\" @1 textbox \"Password\" @2 (password)\nbutton \"Log in\" @3", "changed": true, "seconds": 0.183}',NULL,NULL,'2027-01-02 17:36:12.504902');
INSERT INTO "steps" VALUES(3,'20270102-173611-a28f0771',3,'{"fill": {"name": "Username"}, "value": ["\u738b\u82b3"]}','{"status": "ok", "number": 3, "step": "fill \"Username\"", "stage": "shop.login", "url": "http://shop.test/", "view": "+ textbox \"Username\" @1 = \"\u738b\u82b3\" textbox \"Password\" @2 (password)", "changed": true, "seconds": 0.1228}',NULL,NULL,'2027-01-02 17:36:12.636552');
INSERT INTO "steps" VALUES(4,'20270102-173611-a28f0771',4,'{"fill": {"name": "Password"}, "value": ["***"]}','{"status": "ok", "number": 4, "step": "fill \"Password\"", "stage": "shop.login", "url": "http://shop.test/", "view": "+ textbox \"Username\" @1 = \"\u738b\u82b3\" textbox \"Password\" @2 = *** (password)", "changed": true, "seconds": 0.2036}',NULL,NULL,'2027-01-02 17:36:12.840729');
INSERT INTO "steps" VALUES(5,'20270102-173611-a28f0771',5,'{"click": {"name": "Log in"}}','{"status": "ok", "number": 5, "step": "click \"Log in\"", "stage": "shop.login", "url": "http://shop.test/login", "view": "url: http://shop.test/login\n# Orders\nlink \"Log out\" @4\ntextbox \"Order\" @5\nbutton \"Search\" @6\nbutton \"Help\" @7", "changed": true, "seconds": 0.212}',NULL,NULL,'2027-01-02 17:36:13.053210');
INSERT INTO "steps" VALUES(6,'20270102-173611-a28f0771',6,'{"open": "http://shop.test/orders"}','{"status": "ok", "number": 6, "step": "open http://shop.test/orders", "stage": "shop.find", "url": "http://shop.test/orders", "view": "url: http://shop.test/orders\n# Orders\nlink \"Log out\" @8\ntextbox \"Order\" @9\nbutton \"Search\" @10\nbutton \"Help\" @11", "changed": true, "seconds": 0.0909}',NULL,NULL,'2027-01-02 17:36:13.164310');
INSERT INTO "steps" VALUES(7,'20270102-173611-a28f0771',7,'{"fill": {"name": "Order", "role": "textbox"}, "value": ["A17"]}','{"status": "ok", "number": 7, "step": "fill {name: \"Order\", role: textbox}", "stage": "shop.find", "url": "http://shop.test/orders", "view": "+ textbox \"Order\" @9 = \"A17\"", "changed": true, "seconds": 0.0597}',NULL,NULL,'2027-01-02 17:36:13.228588');
INSERT INTO "steps" VALUES(8,'20270102-173611-a28f0771',8,'{"click": {"name": "Search"}}','{"status": "ok", "number": 8, "step": "click \"Search\"", "stage": "shop.find", "url": "http://shop.test/orders?order=A17", "view": "url: http://shop.test/orders?order=A17\n# Orders\nlink \"Log out\" @12\ntextbox \"Order\" @13\nbutton \"Search\" @14\nbutton \"Help\" @15\nstatus @16\n A17 \u5df2\u53d1\u8d27", "changed": true, "seconds": 0.1307}',NULL,NULL,'2027-01-02 17:36:13.359822');
INSERT INTO "steps" VALUES(9,'20270102-173611-a28f0771',9,'{"as": "state", "read": {"role": "status"}}','{"status": "ok", "number": 9, "step": "read {role: status}", "stage": "shop.find", "url": "http://shop.test/orders?order=A17", "view": "Nothing changed on the page.", "output": "A17 \u5df2\u53d1\u8d27", "seconds": 0.0097}',NULL,NULL,'2027-01-02 17:36:13.373812');
INSERT INTO "steps" VALUES(10,'20270102-173613-543504b5',1,'{"open": "http://shop.test/start"}','{"status": "ok", "number": 1, "step": "open http://shop.test/start", "stage": "start", "url": "http://shop.test/start", "view": "url: http://shop.test/start\n# \u4e09\u6708", "changed": true, "seconds": 0.2431}',NULL,NULL,'2027-01-02 17:36:13.754318');
INSERT INTO "steps" VALUES(11,'20270102-173613-543504b5',2,'{"as": "title", "read": {"role": "heading"}}','{"status": "ok", "number": 2, "step": "read {role: heading}", "stage": "start", "url": "http://shop.test/start", "view": "Nothing changed on the page.", "output": "\u4e09\u6708", "seconds": 0.1256}',NULL,NULL,'2027-01-02 17:36:13.880466');
INSERT INTO "steps" VALUES(12,'20270102-173613-543504b5',3,'{"for_each": ["Ada", "Bo", "Cy"], "as": "paid", "steps": []}','{"status": "ok", "number": 3, "step": "for_each item of 3", "stage": "pay", "url": "http://shop.test/start", "seconds": 0.0001}',NULL,NULL,'2027-01-02 17:36:13.908731');
INSERT INTO "steps" VALUES(13,'20270102-173613-543504b5',4,'{"open": "http://shop.test/pay?to=Ada"}','{"status": "ok", "number": 4, "step": "open http://shop.test/pay?to=Ada", "stage": "pay", "url": "http://shop.test/pay?to=Ada", "view": "url: http://shop.test/pay?to=Ada\nbutton \"Pay\" @1", "changed": true, "seconds": 0.1641}',NULL,NULL,'2027-01-02 17:36:14.073260');
INSERT INTO "steps" VALUES(14,'20270102-173613-543504b5',5,'{"expect": {"text": ["Paid"]}, "irreversible": true, "click": {"name": "Pay"}}','{"status": "ok", "number": 5, "step": "click \"Pay\"", "stage": "pay", "url": "http://shop.test/pay?to=Ada", "view": "url: http://shop.test/pay?to=Ada\nstatus @2\n Paid Ada", "changed": true, "seconds": 0.1734}',NULL,NULL,'2027-01-02 17:36:14.264054');
INSERT INTO "steps" VALUES(15,'20270102-173613-543504b5',6,'{"as": "receipt", "read": {"role": "status"}}','{"status": "ok", "number": 6, "step": "read {role: status}", "stage": "pay", "url": "http://shop.test/pay?to=Ada", "view": "Nothing changed on the page.", "output": "Paid Ada", "seconds": 0.009}',NULL,NULL,'2027-01-02 17:36:14.280561');
INSERT INTO "steps" VALUES(16,'20270102-173613-543504b5',7,'{"open": "http://shop.test/pay?to=Bo"}','{"status": "ok", "number": 7, "step": "open http://shop.test/pay?to=Bo", "stage": "pay", "url": "http://shop.test/pay?to=Bo", "view": "url: http://shop.test/pay?to=Bo\nbutton \"Pay\" @3", "changed": true, "seconds": 0.0917}',NULL,NULL,'2027-01-02 17:36:14.378622');
INSERT INTO "steps" VALUES(17,'20270102-173613-543504b5',8,'{"expect": {"text": ["Paid"]}, "irreversible": true, "click": {"name": "Pay"}}','{"status": "unknown", "number": 8, "step": "click \"Pay\"", "stage": "pay", "url": "http://shop.test/pay?to=Bo", "view": "url: http://shop.test/pay?to=Bo\nOut of order", "changed": true, "console_errors": ["Failed to load resource: the server responded with a status of 500 (Internal Server Error)"], "seconds": 0.1734, "error": {"reason": "navigation", "message": "click \"Pay\" was sent, and nothing confirms or denies it: http://shop.test/pay?to=Bo answered with HTTP 500", "step": 8}}','url: http://shop.test/pay?to=Bo
Out of order','step-8.png','2027-01-02 17:36:14.559495');
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE submissions (
	run VARCHAR(64) NOT NULL, 
	"key" VARCHAR(64), 
	fingerprint VARCHAR(64) NOT NULL, 
	terms JSON NOT NULL, 
	sealed BLOB, 
	sealed_rows BLOB, 
	admitted INTEGER NOT NULL, 
	retried INTEGER NOT NULL, 
	lost INTEGER NOT NULL, 
	CONSTRAINT pk_submissions PRIMARY KEY (run), 
	CONSTRAINT fk_submissions_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "submissions" VALUES('20270102-173611-a28f0771',NULL,'38c0f80b6be7cc3e0bc92ee687ba0ed02ee8b0c35099c0e14bb697472e2d9393','{"version": 1, "settings": {"viewport": "400x300"}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": [], "rows_name": null, "sheet": null, "concurrency": 1}',NULL,NULL,1,0,0);
INSERT INTO "submissions" VALUES('20270102-173613-543504b5',NULL,'0420aa5b23679e0a0b3249c0cce197b9ea92f8a650e38ddd146ee1ee18edb12f','{"version": 1, "settings": {"viewport": "400x300"}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": [], "rows_name": null, "sheet": null, "concurrency": 1}',X'0197D16A2D3A4D0D88E6D5D9FD0516E0A5D494CE39B03A94155F7E0A979B4B0637949C7FF7D1818DF56A3F0CD1A087334576E4C6DCFE12E5CCCA3C71DCFCB667A6A73458A7BC385ED93D1DC3C1389FB9',NULL,1,0,0);
INSERT INTO "submissions" VALUES('20270102-173617-0f64a3ab','8254c329a92850f6d539dd376f4816ee2764517da5e0235514af433164480d7a','355e2301d4c0ff219ccb6fa2d0f4740cb86732ecbd70c37a7b11debd1c100533','{"version": 1, "settings": {}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": [], "rows_name": null, "sheet": null, "concurrency": 1}',X'012D0836D1422B6C2AC9D39ED4F9D3477DD075E8F3E205B74E967A60EF8E6658221D57DB8A2CC48627FD16AFB9F77649C7FF131DB974150D9941F1DF9F9B4AE1BE49635E3076',NULL,1,0,0);
INSERT INTO "submissions" VALUES('20270102-173617-33f57582',NULL,'2e012099a66d420d20ddc76803112dd42db0c034f009f1a2ebeaf96e8e629c8a','{"version": 1, "settings": {}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": ["shop.test"], "rows_name": "rows.csv", "sheet": null, "concurrency": 1}',X'01726890EB8DAE522B5F211A0BA7F0BFA03C7AC18110247A80EC0D4131E55BC24756A7735A4841B3F87FABCBD86C86A7FCB1253D59FEC1E3C58ED6ADB4FBDBC6EC2162B84BE0',X'016FAA8B78976E93CEB985AB9CDDB0602A69AE42D5FE8DFF516152645687F819015E0253EA3551',1,0,0);
INSERT INTO "submissions" VALUES('20270102-173617-32e58964',NULL,'1d7a899b0c366222cbcf96c8704ce2ca0d83892eccb99f2381c6f5d35e7d55fe','{"version": 1, "settings": {}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": ["shop.test"], "rows_name": null, "sheet": null, "concurrency": 1}',X'014EFC6D9729AE0A4B2D4068BD008E8FF5AD0785667CD1092B716C3787E858824A508D2E9420C13CCE859F46E6E17272A4B2E8940A46615C84845C800913FB201C013ADB41A0323E0C3DBD5CB98EC6BF4494022B6896',NULL,1,0,0);
CREATE TABLE workers (
	id VARCHAR(64) NOT NULL, 
	host TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	slots INTEGER NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	browser_megabytes INTEGER, 
	started_at DATETIME NOT NULL, 
	seen_at DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (id)
);
INSERT INTO "workers" VALUES('vm-461d6724','vm',13133,2,'stopped',244,'2027-01-02 17:36:11.707698','2027-01-02 17:36:15.729124','2027-01-02 17:36:30.729124');
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('bea9bfab-bc68-46cf-a22f-18352b56b701','{"namedArgs":{},"positionalArgs":["20270102-173611-a28f0771",1]}',1798911371000);
INSERT INTO "workflow_input" VALUES('df02e36f-e46a-4aa4-9b99-538aaa4cab12','{"namedArgs":{},"positionalArgs":["20270102-173613-543504b5",1]}',1798911373000);
INSERT INTO "workflow_input" VALUES('1e5605db-4d5a-4277-b93c-3e5592638535','{"namedArgs":{},"positionalArgs":["20270102-173617-0f64a3ab",1]}',1798911377000);
INSERT INTO "workflow_input" VALUES('68823bc7-e4a0-4c98-836f-6be4130d6fc4','{"namedArgs":{},"positionalArgs":["20270102-173617-33f57582",1,["shop.test"]]}',1798911377000);
INSERT INTO "workflow_input" VALUES('e6432112-b255-4f6d-8f48-5450590a2040','{"namedArgs":{},"positionalArgs":["20270102-173617-32e58964",1,["shop.test"]]}',1798911377000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('bea9bfab-bc68-46cf-a22f-18352b56b701','null',NULL,1798911371000);
INSERT INTO "workflow_output" VALUES('df02e36f-e46a-4aa4-9b99-538aaa4cab12','null',NULL,1798911373000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
INSERT INTO "workflow_schedules" VALUES('dabc1701-d1fe-4b46-8b8b-b04284fad379','Leap','tick',NULL,'0 8 29 2 *','ACTIVE','"Leap"',NULL,0,'Asia/Shanghai','chores','surefoot',NULL,NULL,NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('bea9bfab-bc68-46cf-a22f-18352b56b701','SUCCESS','pick_up',NULL,NULL,NULL,NULL,NULL,NULL,'vm-461d6724',1798911371000,1798911371000,'1',NULL,NULL,NULL,1,'runs',NULL,NULL,NULL,1798911371000,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798911371000,'null',NULL,NULL,0,'surefoot','696f4c24-16ea-42ab-abb5-4776dcfd9e44',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('df02e36f-e46a-4aa4-9b99-538aaa4cab12','SUCCESS','pick_up',NULL,NULL,NULL,NULL,NULL,NULL,'vm-461d6724',1798911373000,1798911373000,'1',NULL,NULL,NULL,1,'runs',NULL,NULL,NULL,1798911373000,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798911373000,'null',NULL,NULL,0,'surefoot','badbe4a1-b5c0-4684-83fc-838cf4c4bd8d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('1e5605db-4d5a-4277-b93c-3e5592638535','ENQUEUED','pick_up',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798911377000,1798911377000,'1',NULL,NULL,NULL,0,'runs',NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'surefoot','c3e7aaeb-3cb2-4cfd-942e-40a91a1c07be',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('68823bc7-e4a0-4c98-836f-6be4130d6fc4','ENQUEUED','admit',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798911377000,1798911377000,'1',NULL,NULL,NULL,0,'site shop.test',NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'surefoot','f149979e-4b38-4594-b215-748450851c30',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('e6432112-b255-4f6d-8f48-5450590a2040','ENQUEUED','admit',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798911377000,1798911377000,'1',NULL,NULL,NULL,0,'site shop.test',NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'surefoot','1847b89d-2f42-4919-b688-8deb97c584ee',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_runs_changed_at ON runs (changed_at);
CREATE INDEX ix_runs_started_at ON runs (started_at);
CREATE INDEX ix_runs_name ON runs (name, started_at);
CREATE INDEX ix_runs_status ON runs (status);
CREATE INDEX ix_runs_batch ON runs (batch);
CREATE INDEX ix_runs_chain_run ON runs (chain_run);
CREATE INDEX ix_chain_runs_key ON chain_runs ("key");
CREATE INDEX ix_chain_runs_chain ON chain_runs (chain);
CREATE INDEX ix_chain_runs_started_at ON chain_runs (started_at);
CREATE INDEX ix_steps_run ON steps (run);
CREATE INDEX ix_intents_job ON intents (job);
CREATE INDEX ix_intents_once ON intents (once);
CREATE INDEX ix_intents_run ON intents (run);
CREATE INDEX ix_checkpoints_run ON checkpoints (run);
CREATE INDEX ix_model_calls_run ON model_calls (run);
CREATE INDEX ix_submissions_key ON submissions ("key");
CREATE INDEX ix_run_events_run ON run_events (run);
CREATE INDEX ix_inbox_run ON inbox (run);
CREATE INDEX ix_inbox_state ON inbox (state);
CREATE INDEX ix_gestures_item ON gestures (item);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('intents',2);
INSERT INTO "sqlite_sequence" VALUES('inbox',1);
COMMIT;
