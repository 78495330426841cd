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
INSERT INTO "chain_runs" VALUES('20270102-142158-6b85f6b6','Twice','{"version": 1, "chain": {"name": "Twice", "inputs": {"order": {}, "pin": {"secret": true}}, "links": [{"name": "first", "flow": "Tag", "version": 1, "inputs": {"order": "{{ order }}", "pin": "{{ pin }}"}}, {"name": "second", "flow": "Tag", "version": 1, "inputs": {"order": "{{ first.tagged }}", "pin": "{{ pin }}"}}]}, "job": "60022b64448cd80db76d14fad679691864036adcbc3093fae1d94ceaa25496df"}',NULL,'2b74fa0eaa630cc052bfff2ff1e9ea7e97e97fda31a56a5c5e2c479a89368d7a',X'010225E4CE2CCC1CE138D5CD57A47F2D745A434DAEF5E177C48056C3BC815D35B90DD2F7830B742035A899BD4C21667FD4A917579433CB6C1F1BC2C25586E174593841077CEAB432290304362F7CD305EA49356E79E4B7C56F9EB43D76154AFCCB197B121B40C53666481A39B398E04801BC720E25575DFC49E6AD24EF82B8DBD3997A4E89',NULL,'["20270102-142158-a41deed1"]',NULL,'2027-01-02 14:21:58.236765');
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
INSERT INTO "checkpoints" VALUES(1,'20270102-142154-f1e76bb1',NULL,'{"version": 1, "outline": "710a08d2f3afe636dce34375b132902588bbe29cdd82863f4c44cfb34d7fbb4d", "frames": [{"stage": "pay", "visits": {"start": 1, "pay": 1}, "began": null, "lost": [], "values": {"title": "2f840fb0378d36127dfc34ca6d3ebea571bb3f6f27ac1d101f334c2b842609f9"}}, {"index": 0, "verified": []}, {"item": 1, "items": "a80489ac3a3472c2d57726885033a5bf496a0a20c311e7d2f48cddc35903390a", "home": null, "comes_round": false, "values": {}, "results": ["f3c6152658393fb47d4210e0230182c1db9785b4e444e7cd3964edf238962997"]}], "bearings": {"address": null, "is_exact": true, "has_left": false, "has_entries": false, "origin": "http://shop.test", "site": null}, "is_at_sent": false, "fell_back_at": null}');
INSERT INTO "checkpoints" VALUES(2,'20270102-142154-f1e76bb1',2,'{"version": 1, "outline": "710a08d2f3afe636dce34375b132902588bbe29cdd82863f4c44cfb34d7fbb4d", "frames": [{"stage": "pay", "visits": {"start": 1, "pay": 1}, "began": null, "lost": [], "values": {"title": "2f840fb0378d36127dfc34ca6d3ebea571bb3f6f27ac1d101f334c2b842609f9"}}, {"index": 0, "verified": []}, {"item": 1, "items": "a80489ac3a3472c2d57726885033a5bf496a0a20c311e7d2f48cddc35903390a", "home": null, "comes_round": false, "values": {}, "results": ["f3c6152658393fb47d4210e0230182c1db9785b4e444e7cd3964edf238962997"]}, {"index": 1, "verified": []}], "bearings": {"address": "http://shop.test/pay?to=Bo", "is_exact": false, "has_left": true, "has_entries": false, "origin": "http://shop.test", "site": null}, "is_at_sent": true, "fell_back_at": null}');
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
INSERT INTO "flow_versions" VALUES('查询',1,'d14647b0d967ebc4391e5ad0b1a1f21224a99c228de7fbcccf7c7696f22654e9','lookup.yaml','{"lookup.yaml": "a48b772943519c0743a834ce09da4688e410f93ab5c39bcae2b87ab325002d1f", "shop.yaml": "ac6d8f37e4130250c0992221abbe63719859e41476a8ade1ad10b55164bacd63"}',NULL,'[{"name": "order", "default": "A17", "secret": false, "description": null, "required": false}, {"name": "shop.url", "default": "http://shop.test/", "secret": false, "description": null, "required": false}, {"name": "shop.user", "default": "\u738b\u82b3", "secret": false, "description": null, "required": false}, {"name": "shop.password", "default": null, "secret": true, "description": null, "required": false}]',X'010C11323FBD3C98E83F5AB88F286B45C703A62A62B388E580D66CB20F76C41258D307B95546B267788EADD46AAE7A798EAA5FF6126FA974BC3DE5F64E','2027-01-02 14:21:57.907844');
INSERT INTO "flow_versions" VALUES('Tag',1,'6ed8c8178f9a9d9de11bb3dfacc3d78ae8317772773488ef64d3e613692c691b','tag.yaml','{"tag.yaml": "2a2dde74aab15ca991e08139c44a480f5cbf334e86f37e43bc9ab6827265b4a7"}',NULL,'[{"name": "order", "default": null, "secret": false, "description": null, "required": true}, {"name": "pin", "default": null, "secret": true, "description": null, "required": true}]',X'','2027-01-02 14:21:57.918048');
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
INSERT INTO "intents" VALUES(1,'20270102-142154-f1e76bb1','4e6bc3bfe21ae6a03c448e716e77d2fdda68d7b96a68cee4b9f0a059006c64ca',5,'click "Pay"','confirmed',NULL,'2027-01-02 14:21:54.612226','2027-01-02 14:21:54.680734','d8b4772db1a847498f3ac6eb3bbef4e4497f0d0aafe96eee5fa45a5d43436d81','58b453b8207d32fa521690adee6efff24ce13c4b6d9262b5e5fef9f5b792f0d4','1f4d544087492386c0069a89297e731272dafa1b8b28102fe0bf738a1d630876',NULL);
INSERT INTO "intents" VALUES(2,'20270102-142154-f1e76bb1','4e6bc3bfe21ae6a03c448e716e77d2fdda68d7b96a68cee4b9f0a059006c64ca',8,'click "Pay"',NULL,NULL,'2027-01-02 14:21:54.815915',NULL,'d8b4772db1a847498f3ac6eb3bbef4e4497f0d0aafe96eee5fa45a5d43436d81','45ddf8e2b25aa9bc05ec456578fafca1e828cab645e7c4a9689b7537553c6675','ff8bb860917430cde8e6aceeda77c58bdd909882110f0fc7953739c61f49e8e6',NULL);
INSERT INTO "intents" VALUES(3,'20270102-142155-6332b2c2.1','3c0771d758fe58f36245f4e62665a8a98e580b9de312530dedfb10ec1d797200',3,'click "Pay"','confirmed',NULL,'2027-01-02 14:21:56.338601','2027-01-02 14:21:56.408350','dcfb48260a8023d54fcfc7bdea1d725b3dcd711e728015f912fb10c010ec0a2d','cab5aa9397212935368e2b3ca868fef4085320d157efa1c7c280adf76aa48f3b',NULL,NULL);
CREATE TABLE kept_values (
	run VARCHAR(64) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	value JSON, 
	CONSTRAINT pk_kept_values PRIMARY KEY (run, digest), 
	CONSTRAINT fk_kept_values_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "kept_values" VALUES('20270102-142154-f1e76bb1','2f840fb0378d36127dfc34ca6d3ebea571bb3f6f27ac1d101f334c2b842609f9','{"value": "\u4e09\u6708"}');
INSERT INTO "kept_values" VALUES('20270102-142154-f1e76bb1','f3c6152658393fb47d4210e0230182c1db9785b4e444e7cd3964edf238962997','{"value": {"receipt": "Paid Ada"}}');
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
INSERT INTO "queues" VALUES('C7CE386F621C5F1FB33F00F211CE29D9','runs',NULL,1,NULL,NULL,1,0,0.2,1798899717000,1798899717849,'surefoot',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('60E65DF3DFB83746591DEF54A36515D5','chores',NULL,4,NULL,NULL,1,0,0.5,1798899717000,1798899717855,'surefoot',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('40836123789C4F0B6E61ABE979B30EFB','alerts',NULL,4,NULL,NULL,1,0,1.0,1798899717000,1798899717857,'surefoot',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('CF0C1E996552F401CDD89BA0293035AB','site shop.test',1,NULL,10,1.0,1,0,0.2,1798899718000,1798899718189,'surefoot',NULL,NULL,NULL,NULL);
CREATE TABLE run_events (
	id INTEGER NOT NULL, 
	run VARCHAR(64) NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	text TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_run_events PRIMARY KEY (id), 
	CONSTRAINT fk_run_events_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "run_events" VALUES(1,'20270102-142158-492eafcb','queued','it was submitted','2027-01-02 14:21:58.141643');
INSERT INTO "run_events" VALUES(2,'20270102-142158-1d66decf','queued','it was submitted','2027-01-02 14:21:58.212551');
INSERT INTO "run_events" VALUES(3,'20270102-142158-a41deed1','queued','it was submitted','2027-01-02 14:21:58.235828');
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
INSERT INTO "runs" VALUES('20270102-142151-b43d20ca','查询','lookup.yaml','{"order": "A17", "shop.url": "http://shop.test/", "shop.user": "\u738b\u82b3"}',0,'ok','{"status": "ok", "run": "20270102-142151-b43d20ca", "outputs": {"found": {"state": "A17 \u5df2\u53d1\u8d27"}}}','2027-01-02 14:21:51.848631','2027-01-02 14:21:53.311043',NULL,NULL,'9f90da0fbcfc44a92de7ec1a07dfb5b1dec89cb203f8c86b2fad01fe6e035bae',0,'{"version": 1, "flow": "$FOLDER/flows/lookup.yaml", "started": "2027-01-02T14:21:51.570288", "settings": {"headed": false, "viewport": [400, 300], "insecure": false, "snapshots": false, "capture": true, "trace": false}, "withheld": [], "each": null}',NULL,'2027-01-02 14:21:53.311842',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES('20270102-142154-f1e76bb1','付款','pay.yaml','{"month": "\u4e09\u6708"}',0,'unknown','{"status": "unknown", "run": "20270102-142154-f1e76bb1", "outputs": {"title": "\u4e09\u6708"}, "error": {"reason": "navigation", "message": "click \"Pay\" was sent, and nothing confirms or denies it: http://shop.test/pay?to=Bo answered with HTTP 500", "step": 8, "file": "pay.yaml", "line": 16, "screenshot": "$FOLDER/home/runs/20270102-142154-f1e76bb1/step-8.png"}}','2027-01-02 14:21:54.005743','2027-01-02 14:21:54.952019',NULL,NULL,'4e6bc3bfe21ae6a03c448e716e77d2fdda68d7b96a68cee4b9f0a059006c64ca',0,'{"version": 1, "flow": "$FOLDER/flows/pay.yaml", "started": "2027-01-02T14:21:53.701950", "settings": {"headed": false, "viewport": [400, 300], "insecure": false, "snapshots": false, "trace": false}, "withheld": [], "each": null}','navigation','2027-01-02 14:21:54.952786',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES('20270102-142155-6332b2c2','Refund','refund.yaml','{"--each": "refunds.csv"}',0,'failed','{"status": "failed", "run": "20270102-142155-6332b2c2", "outputs": {"results": "$FOLDER/home/runs/20270102-142155-6332b2c2/results.csv"}, "error": {"reason": "navigation", "message": "1 of 2 rows did not end ok; row 2: http://shop.test/pay?to=Ed answered with HTTP 404", "step": 2, "file": "refund.yaml", "line": 7, "screenshot": "$FOLDER/home/runs/20270102-142155-6332b2c2.2/step-2.png"}}','2027-01-02 14:21:55.552219','2027-01-02 14:21:56.758954',NULL,NULL,'a92b92c4a9f56cf4dcd0f2d87d6be380c0e01810de194572aebd519e00505383',2,'{"version": 1, "flow": "$FOLDER/flows/refund.yaml", "started": "2027-01-02T14:21:55.306480", "settings": {"headed": false, "viewport": [400, 300], "insecure": false, "snapshots": false, "trace": false}, "withheld": [], "each": {"file": "$FOLDER/flows/refunds.csv", "sheet": null, "concurrency": 1, "rates": [], "results": null}}','navigation','2027-01-02 14:21:56.759538',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES('20270102-142155-6332b2c2.1','Refund','refund.yaml','{"to": "Di"}',0,'ok','{"status": "ok", "run": "20270102-142155-6332b2c2.1"}','2027-01-02 14:21:55.922322','2027-01-02 14:21:56.445024','20270102-142155-6332b2c2',1,'3c0771d758fe58f36245f4e62665a8a98e580b9de312530dedfb10ec1d797200',2,NULL,NULL,'2027-01-02 14:21:56.448017',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES('20270102-142155-6332b2c2.2','Refund','refund.yaml','{"to": "Ed"}',0,'failed','{"status": "failed", "run": "20270102-142155-6332b2c2.2", "error": {"reason": "navigation", "message": "http://shop.test/pay?to=Ed answered with HTTP 404", "step": 2, "file": "refund.yaml", "line": 7, "screenshot": "$FOLDER/home/runs/20270102-142155-6332b2c2.2/step-2.png"}}','2027-01-02 14:21:56.451972','2027-01-02 14:21:56.713132','20270102-142155-6332b2c2',2,'15bc5053145194e2cc4741d28e8bc2a926b76c30794005bdf8be6e8bfbe4e3ed',2,NULL,'navigation','2027-01-02 14:21:56.713713',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES('20270102-142158-492eafcb','查询',NULL,'{"order": "B2", "shop.url": "http://shop.test/", "shop.user": "\u738b\u82b3"}',0,'queued',NULL,'2027-01-02 14:21:58.133881',NULL,NULL,NULL,NULL,3,NULL,NULL,'2027-01-02 14:21:58.141259',1,NULL,1,NULL,NULL,'2027-01-02 14:21:58.133881',NULL,NULL);
INSERT INTO "runs" VALUES('20270102-142158-1d66decf','Tag',NULL,'{"--each": "rows.csv"}',0,'queued',NULL,'2027-01-02 14:21:58.210586',NULL,NULL,NULL,NULL,3,NULL,NULL,'2027-01-02 14:21:58.212421',1,NULL,1,NULL,NULL,'2027-01-02 14:21:58.210586',NULL,NULL);
INSERT INTO "runs" VALUES('20270102-142158-a41deed1','Tag',NULL,'{"order": "A17"}',0,'queued',NULL,'2027-01-02 14:21:58.233578',NULL,NULL,NULL,NULL,3,NULL,NULL,'2027-01-02 14:21:58.235706',1,NULL,1,NULL,'20270102-142158-6b85f6b6','2027-01-02 14:21:58.233578',NULL,NULL);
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
INSERT INTO "schedules" VALUES('Leap','{"version": 1, "request": {"inputs": {"order": "A18", "pin": "***"}, "settings": {}, "retries": 0, "backoff": 30.0, "notify": [], "name": "Leap", "cron": "0 8 29 2 *", "timezone": "Asia/Shanghai", "flow": "Tag", "version": null, "chain": null, "missed": "skip"}}',X'01411B5B3727AAEC6ACCF02685B00D76C012C9562C35CECF16F6F9FBA4E9291D5B459ABA702B1EFD4F4CD1BA7526736D7EDFD0F6E01EB37AED7ED086BCC6636AF20A8EA4615A81D00D9EE7D0B73F2970AF985FEFAD49',0,'2027-01-02 14:21:58.244770',NULL,0,NULL);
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
INSERT INTO "service_facts" VALUES('key','"d0701fa5d939f6cc3093468b2cd371d630243bd31abb1c511a04f29f858fe969"');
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
INSERT INTO "steps" VALUES(1,'20270102-142151-b43d20ca',1,'{"run": "shop.find", "with": {"order": "{{ order }}"}, "as": "found"}','{"status": "ok", "number": 1, "step": "run shop.find", "seconds": 0.0001}',NULL,NULL,'2027-01-02 14:21:52.358600');
INSERT INTO "steps" VALUES(2,'20270102-142151-b43d20ca',2,'{"open": "http://shop.test/"}','{"status": "ok", "number": 2, "step": "open http://shop.test/", "stage": "shop.login", "url": "http://shop.test/", "view": "url: http://shop.test/\ntextbox \"Username\" @1 textbox \"Password\" @2 (password)\nbutton \"Log in\" @3", "changed": true, "seconds": 0.1345}',NULL,NULL,'2027-01-02 14:21:52.646914');
INSERT INTO "steps" VALUES(3,'20270102-142151-b43d20ca',3,'{"fill": {"name": "Username"}, "value": ["\u738b\u82b3"]}','{"status": "ok", "number": 3, "step": "fill \"Username\"", "stage": "shop.login", "url": "http://shop.test/", "view": "+ textbox \"Username\" @1 = \"\u738b\u82b3\" textbox \"Password\" @2 (password)", "changed": true, "seconds": 0.0858}',NULL,NULL,'2027-01-02 14:21:52.740878');
INSERT INTO "steps" VALUES(4,'20270102-142151-b43d20ca',4,'{"fill": {"name": "Password"}, "value": ["***"]}','{"status": "ok", "number": 4, "step": "fill \"Password\"", "stage": "shop.login", "url": "http://shop.test/", "view": "+ textbox \"Username\" @1 = \"\u738b\u82b3\" textbox \"Password\" @2 = *** (password)", "changed": true, "seconds": 0.0638}',NULL,NULL,'2027-01-02 14:21:52.805180');
INSERT INTO "steps" VALUES(5,'20270102-142151-b43d20ca',5,'{"click": {"name": "Log in"}}','{"status": "ok", "number": 5, "step": "click \"Log in\"", "stage": "shop.login", "url": "http://shop.test/login", "view": "url: http://shop.test/login\n# Orders\nlink \"Log out\" @4\ntextbox \"Order\" @5\nbutton \"Search\" @6\nbutton \"Help\" @7", "changed": true, "seconds": 0.1175}',NULL,NULL,'2027-01-02 14:21:52.923139');
INSERT INTO "steps" VALUES(6,'20270102-142151-b43d20ca',6,'{"open": "http://shop.test/orders"}','{"status": "ok", "number": 6, "step": "open http://shop.test/orders", "stage": "shop.find", "url": "http://shop.test/orders", "view": "url: http://shop.test/orders\n# Orders\nlink \"Log out\" @8\ntextbox \"Order\" @9\nbutton \"Search\" @10\nbutton \"Help\" @11", "changed": true, "seconds": 0.1117}',NULL,NULL,'2027-01-02 14:21:53.044535');
INSERT INTO "steps" VALUES(7,'20270102-142151-b43d20ca',7,'{"fill": {"name": "Order", "role": "textbox"}, "value": ["A17"]}','{"status": "ok", "number": 7, "step": "fill {name: \"Order\", role: textbox}", "stage": "shop.find", "url": "http://shop.test/orders", "view": "+ textbox \"Order\" @9 = \"A17\"", "changed": true, "seconds": 0.0938}',NULL,NULL,'2027-01-02 14:21:53.143149');
INSERT INTO "steps" VALUES(8,'20270102-142151-b43d20ca',8,'{"click": {"name": "Search"}}','{"status": "ok", "number": 8, "step": "click \"Search\"", "stage": "shop.find", "url": "http://shop.test/orders?order=A17", "view": "url: http://shop.test/orders?order=A17\n# Orders\nlink \"Log out\" @12\ntextbox \"Order\" @13\nbutton \"Search\" @14\nbutton \"Help\" @15\nstatus @16\n A17 \u5df2\u53d1\u8d27", "changed": true, "seconds": 0.1029}',NULL,NULL,'2027-01-02 14:21:53.246459');
INSERT INTO "steps" VALUES(9,'20270102-142151-b43d20ca',9,'{"as": "state", "read": {"role": "status"}}','{"status": "ok", "number": 9, "step": "read {role: status}", "stage": "shop.find", "url": "http://shop.test/orders?order=A17", "view": "Nothing changed on the page.", "output": "A17 \u5df2\u53d1\u8d27", "seconds": 0.0076}',NULL,NULL,'2027-01-02 14:21:53.259338');
INSERT INTO "steps" VALUES(10,'20270102-142154-f1e76bb1',1,'{"open": "http://shop.test/start"}','{"status": "ok", "number": 1, "step": "open http://shop.test/start", "stage": "start", "url": "http://shop.test/start", "view": "url: http://shop.test/start\n# \u4e09\u6708", "changed": true, "seconds": 0.0837}',NULL,NULL,'2027-01-02 14:21:54.510688');
INSERT INTO "steps" VALUES(11,'20270102-142154-f1e76bb1',2,'{"as": "title", "read": {"role": "heading"}}','{"status": "ok", "number": 2, "step": "read {role: heading}", "stage": "start", "url": "http://shop.test/start", "view": "Nothing changed on the page.", "output": "\u4e09\u6708", "seconds": 0.0166}',NULL,NULL,'2027-01-02 14:21:54.529249');
INSERT INTO "steps" VALUES(12,'20270102-142154-f1e76bb1',3,'{"for_each": ["Ada", "Bo", "Cy"], "as": "paid", "steps": []}','{"status": "ok", "number": 3, "step": "for_each item of 3", "stage": "pay", "url": "http://shop.test/start", "seconds": 0.0001}',NULL,NULL,'2027-01-02 14:21:54.537368');
INSERT INTO "steps" VALUES(13,'20270102-142154-f1e76bb1',4,'{"open": "http://shop.test/pay?to=Ada"}','{"status": "ok", "number": 4, "step": "open http://shop.test/pay?to=Ada", "stage": "pay", "url": "http://shop.test/pay?to=Ada", "view": "url: http://shop.test/pay?to=Ada\nbutton \"Pay\" @1", "changed": true, "seconds": 0.0518}',NULL,NULL,'2027-01-02 14:21:54.589526');
INSERT INTO "steps" VALUES(14,'20270102-142154-f1e76bb1',5,'{"expect": {"text": ["Paid"]}, "irreversible": true, "click": {"name": "Pay"}}','{"status": "ok", "number": 5, "step": "click \"Pay\"", "stage": "pay", "url": "http://shop.test/pay?to=Ada", "view": "url: http://shop.test/pay?to=Ada\nstatus @2\n Paid Ada", "changed": true, "seconds": 0.0936}',NULL,NULL,'2027-01-02 14:21:54.686899');
INSERT INTO "steps" VALUES(15,'20270102-142154-f1e76bb1',6,'{"as": "receipt", "read": {"role": "status"}}','{"status": "ok", "number": 6, "step": "read {role: status}", "stage": "pay", "url": "http://shop.test/pay?to=Ada", "view": "Nothing changed on the page.", "output": "Paid Ada", "seconds": 0.0098}',NULL,NULL,'2027-01-02 14:21:54.715017');
INSERT INTO "steps" VALUES(16,'20270102-142154-f1e76bb1',7,'{"open": "http://shop.test/pay?to=Bo"}','{"status": "ok", "number": 7, "step": "open http://shop.test/pay?to=Bo", "stage": "pay", "url": "http://shop.test/pay?to=Bo", "view": "url: http://shop.test/pay?to=Bo\nbutton \"Pay\" @3", "changed": true, "seconds": 0.0656}',NULL,NULL,'2027-01-02 14:21:54.791539');
INSERT INTO "steps" VALUES(17,'20270102-142154-f1e76bb1',8,'{"expect": {"text": ["Paid"]}, "irreversible": true, "click": {"name": "Pay"}}','{"status": "unknown", "number": 8, "step": "click \"Pay\"", "stage": "pay", "url": "http://shop.test/pay?to=Bo", "view": "url: http://shop.test/pay?to=Bo\nOut of order", "changed": true, "console_errors": ["Failed to load resource: the server responded with a status of 500 (Internal Server Error)"], "seconds": 0.1053, "error": {"reason": "navigation", "message": "click \"Pay\" was sent, and nothing confirms or denies it: http://shop.test/pay?to=Bo answered with HTTP 500", "step": 8}}','url: http://shop.test/pay?to=Bo
Out of order','step-8.png','2027-01-02 14:21:54.904372');
INSERT INTO "steps" VALUES(18,'20270102-142155-6332b2c2.1',1,'{"open": "http://shop.test/start"}','{"status": "ok", "number": 1, "step": "open http://shop.test/start", "url": "http://shop.test/start", "view": "url: http://shop.test/start\n# \u4e09\u6708", "changed": true, "seconds": 0.0897}',NULL,NULL,'2027-01-02 14:21:56.242286');
INSERT INTO "steps" VALUES(19,'20270102-142155-6332b2c2.1',2,'{"open": "http://shop.test/pay?to=Di"}','{"status": "ok", "number": 2, "step": "open http://shop.test/pay?to=Di", "url": "http://shop.test/pay?to=Di", "view": "url: http://shop.test/pay?to=Di\nbutton \"Pay\" @1", "changed": true, "seconds": 0.0519}',NULL,NULL,'2027-01-02 14:21:56.294600');
INSERT INTO "steps" VALUES(20,'20270102-142155-6332b2c2.1',3,'{"expect": {"text": ["Paid"]}, "irreversible": true, "click": {"name": "Pay"}}','{"status": "ok", "number": 3, "step": "click \"Pay\"", "url": "http://shop.test/pay?to=Di", "view": "url: http://shop.test/pay?to=Di\nstatus @2\n Paid Di", "changed": true, "seconds": 0.1228}',NULL,NULL,'2027-01-02 14:21:56.424363');
INSERT INTO "steps" VALUES(21,'20270102-142155-6332b2c2.2',1,'{"open": "http://shop.test/start"}','{"status": "ok", "number": 1, "step": "open http://shop.test/start", "url": "http://shop.test/start", "view": "url: http://shop.test/start\n# \u4e09\u6708", "changed": true, "seconds": 0.0886}',NULL,NULL,'2027-01-02 14:21:56.644382');
INSERT INTO "steps" VALUES(22,'20270102-142155-6332b2c2.2',2,'{"open": "http://shop.test/pay?to=Ed"}','{"status": "failed", "number": 2, "step": "open http://shop.test/pay?to=Ed", "url": "http://shop.test/pay?to=Ed", "view": "url: http://shop.test/pay?to=Ed\nOut of order", "changed": true, "console_errors": ["Failed to load resource: the server responded with a status of 404 (Not Found)"], "seconds": 0.0599, "error": {"reason": "navigation", "message": "http://shop.test/pay?to=Ed answered with HTTP 404", "step": 2}}','url: http://shop.test/pay?to=Ed
Out of order','step-2.png','2027-01-02 14:21:56.704798');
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
INSERT INTO "submissions" VALUES('20270102-142158-492eafcb','8254c329a92850f6d539dd376f4816ee2764517da5e0235514af433164480d7a','c9af693b2a9cbf82090ecfbb2663c4b3cab8e513d19b8add6278c013fa0c0554','{"version": 1, "settings": {}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": [], "rows_name": null, "sheet": null, "concurrency": 1}',X'01B7B8331DBC3BA53FB452EF9A67526EBB16FDF7E2E95F86C524AE9DED94DA19B9146DAA74D3E3293B221CB2E7CF74D3409A84A7119037B4BBC4118EC5AD7ED03F4142F074EE',NULL,1,0,0);
INSERT INTO "submissions" VALUES('20270102-142158-1d66decf',NULL,'ca4dc6aad187ee801ded7fa31deab1d87c6f2bfe5610951751dee125d3da51a8','{"version": 1, "settings": {}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": ["shop.test"], "rows_name": "rows.csv", "sheet": null, "concurrency": 1}',X'01538E86F3BABF98009B6BEFA1BC2C660801DCA680DF735974B3AA477971C7F00BD63CE208A000E4B6F3C4CDCA2C6F86A0C19B17B8EEFAE6D759845DB79C5C211CBAEA280FAA',X'01E17216E0F4178ACEF49E84576D748BFFD570991D7E3D4EADC10363A4AC72388774C7C6411C06',1,0,0);
INSERT INTO "submissions" VALUES('20270102-142158-a41deed1',NULL,'6b46e79370533ce06b328b8ff5330aa17027acfad3e5c54b4ba36ec1e9dc44b7','{"version": 1, "settings": {}, "retries": 0, "backoff": 30.0, "notifies": false, "hosts": {"shop.test": null}, "gates": ["shop.test"], "rows_name": null, "sheet": null, "concurrency": 1}',X'01181DAFC65CF748870C5B35234283AE8F0DCD992AFB9D5D8A25F45EFA48CB82599A44E444FE5F549030BA4FC9A68DD6C214FC2AFB253BD5142200DC7F03B2A363425F84A23E6992445E6415BB9211FCB97BBCA0554F',NULL,1,0,0);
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
INSERT INTO "workflow_input" VALUES('e9b4fe71-4bbf-40ce-955a-5e5744ba3e61','{"namedArgs":{},"positionalArgs":["20270102-142158-492eafcb",1]}',1798899718000);
INSERT INTO "workflow_input" VALUES('6a3dd9a7-5e41-4fbd-a920-c6dfa6656a1c','{"namedArgs":{},"positionalArgs":["20270102-142158-1d66decf",1,["shop.test"]]}',1798899718000);
INSERT INTO "workflow_input" VALUES('744b5f61-a046-40d2-9b58-567cdfcb8d77','{"namedArgs":{},"positionalArgs":["20270102-142158-a41deed1",1,["shop.test"]]}',1798899718000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
INSERT INTO "workflow_schedules" VALUES('83fa5a6c-7f11-489f-859a-06245c273e5f','Leap','tick',NULL,'0 8 29 2 *','ACTIVE','"Leap"',NULL,0,'Asia/Shanghai','chores','surefoot',NULL,NULL,NULL);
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
INSERT INTO "workflow_status" VALUES('e9b4fe71-4bbf-40ce-955a-5e5744ba3e61','ENQUEUED','pick_up',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798899718000,1798899718000,'1',NULL,NULL,NULL,0,'runs',NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'surefoot','d88357fb-3559-4cd7-95e4-8946d4f1fbcc',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('6a3dd9a7-5e41-4fbd-a920-c6dfa6656a1c','ENQUEUED','admit',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798899718000,1798899718000,'1',NULL,NULL,NULL,0,'site shop.test',NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'surefoot','1b6e6c14-0b3a-44e1-a4bb-6cb73933226d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('744b5f61-a046-40d2-9b58-567cdfcb8d77','ENQUEUED','admit',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798899718000,1798899718000,'1',NULL,NULL,NULL,0,'site shop.test',NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'surefoot','00fb62e0-a1c1-493e-b5e9-46a6c5c28cbb',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_runs_name ON runs (name, started_at);
CREATE INDEX ix_runs_status ON runs (status);
CREATE INDEX ix_runs_chain_run ON runs (chain_run);
CREATE INDEX ix_runs_batch ON runs (batch);
CREATE INDEX ix_runs_changed_at ON runs (changed_at);
CREATE INDEX ix_runs_started_at ON runs (started_at);
CREATE INDEX ix_chain_runs_key ON chain_runs ("key");
CREATE INDEX ix_chain_runs_started_at ON chain_runs (started_at);
CREATE INDEX ix_chain_runs_chain ON chain_runs (chain);
CREATE INDEX ix_steps_run ON steps (run);
CREATE INDEX ix_intents_once ON intents (once);
CREATE INDEX ix_intents_run ON intents (run);
CREATE INDEX ix_intents_job ON intents (job);
CREATE INDEX ix_checkpoints_run ON checkpoints (run);
CREATE INDEX ix_model_calls_run ON model_calls (run);
CREATE INDEX ix_submissions_key ON submissions ("key");
CREATE INDEX ix_run_events_run ON run_events (run);
CREATE INDEX ix_inbox_state ON inbox (state);
CREATE INDEX ix_inbox_run ON inbox (run);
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
INSERT INTO "sqlite_sequence" VALUES('intents',3);
COMMIT;
