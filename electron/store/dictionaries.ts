/** The preset deflate dictionaries. Stored rows depend on every byte of them. */

/** For the action records that database 6 wrote. */
export const RECORD_DICTIONARY_6 = Buffer.from(
  [
    'email.send.externalgithub.content.writehost.file.edithost.tool.callmission_contractawaiting_approval',
    '"revoked_at":"{"code":"rejected","level":"warning","message":"standing_policy","principal":"policy:',
    '{"admitted_at":"2027-01-01T00:00:00.000Z","after":null,"agent_id":"agent-0","agent_name":"Claude Code",',
    '"asked_at":"","authority":{"action":{"capability":"host.command.run","execution_id":"exec-0",',
    '"input_hash":"sha256:","schema":"mission-action/v1","target":"/home/","title":"Run ","workspace_id":"wkspc-"},',
    '"decision":{"approval":"exact_preview","authentication":{"credential_id":"os-user","method":"os_session",',
    '"proof_digest":"sha256:","verified_at":""},"capability":"","decided_at":"","decision_id":"decision-0",',
    '"expires_at":"","grant_id":"grant-0","nonce":"","outcome":"approved","principal":"principal:owner",',
    '"schema":"mission-decision/v2","signature":{"algorithm":"ed25519","key_id":"wkspc-:key-","signed_at":"",',
    '"value":"==","version":"v1"},"source":"desktop","grant":{"created_at":"","execution_count":1,',
    '"lifetime":"single_action","max_executions":1,"revocable":true,"schema":"mission-grant/v1",',
    '"policy":{"approval":"","default_expiry_seconds":86400,"external_side_effects":"reported_by_agent",',
    '"max_executions":1,"risk_class":"host_run","schema":"mission-capability-policy/v1"},"receipt":{"completed_at":"",',
    '"digests":{"action":"sha256:","decision":"sha256:","grant":"sha256:","payload":"sha256:","policy":"sha256:"},',
    '"immediate_signal":"agent_reported","receipt_id":"receipt-0","result":{"confirmed_by":"agent",',
    '"output_digest":"sha256:","summary":"The agent reported that it did this. Countersign did not see the effect."},',
    '"schema":"mission-execution-receipt/v2","status":"completed","trace_context":{"enqueue_span_id":"",',
    '"process_span_id":"","trace_id":""}},"bytes":,"credential_id":null,"decided_by":"click","ending":null,',
    '"finding":null,"fingerprint":"sha256:","flags":[],"hook":{"deadline":"","session_id":"-4"},"id":"exec-0","idempotency_key":"claude-code:toolu_01","lane":"sha256:",',
    '"mission_id":null,"nonce":"","origin":"interactive","reason":null,"repository":null,"request_hash":"sha256:",',
    '"status":"completed","superseded_by":null,"supersedes":null,"target":"/Users/","trace":{"updated_at":"',
  ].join(''),
);

/** The members of a completed action's record in their order, after the values that are less common. */
export const RECORD_DICTIONARY = Buffer.from(
  [
    '{"account":{"id":"","name":"","provider":"email.send.externalgithub.content.writegit.ref.pushhost.file.edit',
    'host.tool.callmission_contractoutcome_unknown"revoked_at":"{"code":"rejected","level":"warning","message":"',
    '"run":{"id":"run-0","project":"/Users/","sandboxed":true,"mcp_server","risk_class":"mcp_call","external_consequence',
    '"tool_answered","confirmed_by":"provider","output_digest":"sha256:"," answered without an error.',
    '"exact_preview","authentication":{"credential_id":"os-user","method":"os_session","proof_digest":"sha256:',
    '","principal":"principal:owner","source":"desktop","decided_by":"click",',
    '{"admitted_at":"2027-01-01T00:00:00.000Z","after":null,"agent_id":"agent-0","agent_name":"Claude Code",',
    '"asked_at":"","authority":{"action":{"capability":"host.command.run","execution_id":"exec-0",',
    '"input_hash":"sha256:","schema":"mission-action/v1","target":"/home/","title":"Run ","workspace_id":"wkspc-"},',
    '"decision":{"approval":"standing_policy","authentication":{"credential_id":"sha256:","method":"rule",',
    '"proof_digest":"sha256:","verified_at":"Z"},"capability":"","decided_at":"Z","decision_id":"decision-0",',
    '"expires_at":"Z","grant_id":"grant-0","nonce":"","outcome":"approved","principal":"rule:sha256:",',
    '"schema":"mission-decision/v2","signature":{"algorithm":"ed25519","key_id":"wkspc-:key-","signed_at":"Z",',
    '"value":"==","version":"v1"},"source":"standing_policy","target":""},"grant":{"capability":"","created_at":"Z",',
    '"execution_count":1,"expires_at":"","lifetime":"single_action","max_executions":1,"revocable":true,',
    '"schema":"mission-grant/v1","target":""},"policy":{"approval":"","default_expiry_seconds":86400,',
    '"external_side_effects":"reported_by_agent","max_executions":1,"risk_class":"host_run",',
    '"schema":"mission-capability-policy/v1"},"receipt":{"capability":"","completed_at":"Z","digests":{"action":"sha256:",',
    '"decision":"sha256:","grant":"sha256:","payload":"sha256:","policy":"sha256:"},"execution_id":"",',
    '"immediate_signal":"agent_reported","input_hash":"","receipt_id":"receipt-0","result":{"admitted_at":"Z",',
    '"confirmed_by":"agent","summary":"The agent reported that it did this. Countersign did not see the effect."},',
    '"schema":"mission-execution-receipt/v2","signature":==","version":"v1"},"status":"completed","target":"",',
    '"trace_context":{"enqueue_span_id":"","process_span_id":"","trace_id":""},"workspace_id":""},',
    '"rules":[{"agent_id":null,"bounds":{"groups":["read","gated"]},"capability":"","effect":"allow","expires_at":null,',
    '"note":null,"project":null}]},"bytes":,"credential_id":null,"decided_by":"policy","ending":null,"expires_at":"Z",',
    '"finding":null,"fingerprint":"sha256:","flags":[],"hook":{"deadline":"Z","session_id":"","id":"exec-0",',
    '"idempotency_key":"claude-code:toolu_01","lane":"sha256:","mission_id":null,"nonce":"","origin":"interactive",',
    '"reason":null,"repository":null,"request_hash":"sha256:","status":"completed","superseded_by":null,',
    '"supersedes":null,"target":"","trace":{"enqueue_span_id":""},"updated_at":"',
  ].join(''),
);

/** For short payloads, outputs and search words: the text that Countersign itself puts in the commonest ones. */
export const CONTENT_DICTIONARY = Buffer.from(
  [
    '{"arguments":{"},"definition":"sha256:","server":"","tool":"{"content":[{"type":"text","text":"}],"structuredContent":',
    '{"after_digest":"sha256:","analysis":{"project":null,"target":{"access":"write","outside":"/Users/","path":"',
    '"before_digest":"sha256:","hunks":[{"added":"","line":,"removed":"',
    '{"analysis":{"parts":[{"argv":["git","],"end":,"full_argv":["","group":"build","prefix_length":1,',
    '"runs":"project_code","paths":[{"access":"read","path":"","group":"read","prefix_length":2,"start":0},{"argv":["',
    '}],"project":{"branch":null,"root":"/home/","worktree":""}},"command":"","countersign_nonce":"","cwd":"",',
    '"options":{"description":"',
    'exec 0 run edit call home users sha256 claude code claude code toolu 01 grant 0 decision 0 receipt 0 provider ',
    'answered without an error agent the agent reported that it did this countersign did not see the effect ',
  ].join(''),
);
