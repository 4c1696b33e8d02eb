// RUN: aclspv -verify %s -o %t.out
// RUN: aclbi -verify %s -o %t.out

#define NOTE(text) __attribute__((annotate(text)))

constant int first NOTE("aclspv_specid(3)") = 4; // expected-note {{declared here}}
constant int second NOTE("aclspv_specid( 3 )") = 5; // expected-error {{specialisation id 3 already belongs}}
constant int third NOTE("aclspv_specid(x)") = 5; // expected-error {{malformed attribute 'aclspv_specid(x)'}}
constant int fourth NOTE("aclspv_specid(4) x") = 5; // expected-error {{malformed}}
constant int fifth NOTE("aclspv_specid(4294967301)") = 5; // expected-error {{malformed}}
constant int sixth NOTE("aclspv_binding(1)") = 5; // expected-error {{unsupported attribute 'aclspv_binding(1)'}}
constant int2 pair NOTE("aclspv_specid(5)") = 5; // expected-error {{applies only to a scalar variable}}
constant int foreign NOTE("another_tool(1)") = 5;
constant int copy = first; // expected-error {{not a compile-time constant}}
extern constant int late;
int early(void) { return late; }
constant int late NOTE("aclspv_specid(20)") = 1; // expected-error {{before its first use}}

NOTE("aclspv_wrkgroup_size(1, 1, 1)") void helper( // expected-error {{applies only to a kernel}}
    global int *p NOTE("aclspv_set(1)")) // expected-error {{applies only to a kernel's buffer}}
{
}

NOTE("aclspv_wrkgroup_size(0, 1, 1)") kernel void empty_group(void) // expected-error {{malformed}}
{
}

kernel void k(global int *out NOTE("aclspv_set(1)") NOTE("aclspv_set(2)"), // expected-error {{given twice}}
              int n NOTE("aclspv_set(1)")) // expected-error {{applies only to a kernel's buffer}}
{
    const int length NOTE("aclspv_specid(6)") = 4; // expected-note 2 {{declared here}}
    int variable NOTE("aclspv_specid(7)") = n; // expected-error {{with a constant initialiser}}
    int private_array[4] NOTE("aclspv_specid(8)"); // expected-error {{or a local array}}
    local int tile[4] NOTE("aclspv_specid(9)");
    int a[first]; // expected-error {{variable length arrays are not supported}} expected-note {{at runtime}}
    int b[length]; // expected-error {{variable length arrays are not supported}} expected-note {{at runtime}}
    *out = sizeof tile; // expected-error {{invalid application of 'sizeof'}}
    switch (n) {
    case length: break; // expected-error {{not an integer constant expression}} expected-note {{at runtime}}
    }
}
